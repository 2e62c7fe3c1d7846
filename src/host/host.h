// host/host.h: from a parsed file to the Fortran that gfortran compiles.
//
// The text is patched, not reprinted. Compute regions and data directives become calls of the entry points that
// runtime/fortran/warpfort_host_1.f90 declares, and what nvfortran accepts but gfortran refuses is mended. Line markers
// keep gfortran's messages and debug information on the user's own files and lines.
#pragma once
#include "lower/lower.h"

typedef struct HostOptions {
    bool openmp;   // `target` directives are ours, as for LowerOptions; otherwise they are left to gfortran
    bool offloads; // any model does
    bool checks;   // the runtime is told of OpenMP's dependences too
    bool copies_deeply;
    bool saves_locals; // as if each procedure had a bare `save`
    bool keeps_shapes; // assigning to an array does not allocate it
    // What compiler_options() and compiler_version() say. gfortran answers where there is nothing.
    StringVec typed_flags;
    const char *version;
} HostOptions;

typedef struct HostFile {
    // In the source's form and line length, fully preprocessed and with its includes expanded. It holds line markers,
    // and is to be compiled without the preprocessor and without -fopenacc. The caller frees it.
    Text text;
    bool patched;       // if not, `text` differs from the expanded source only in its line markers
    bool calls_runtime; // the object needs the runtime library
    StringVec flags;    // further flags for gfortran
    // Symbols of functions `void f(void)` that the text defines, and that must run before the main program: the caller
    // lists them in the object's .init_array.
    StringVec constructors;
} HostFile;

// `lowered` is NULL for a file that was not lowered, which then has no regions. Otherwise the folder of warpfort's
// modules must be on gfortran's search path. Returns false after reporting errors.
bool host_rewrite(Arena *arena, Diagnostics *diagnostics, Resolver *resolver, const SyntaxTree *tree,
                  const LoweredFile *lowered, const HostOptions *options, HostFile *result);
