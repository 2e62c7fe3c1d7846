// driver/options.h: the command line, in both nvfortran's and gfortran's spelling (options.def).
#pragma once
#include "base/diag.h"
#include "base/vec.h"

// In the order of how early they stop.
typedef enum Stage {
    STAGE_LINK,
    STAGE_OBJECT,
    STAGE_ASSEMBLY,
    STAGE_SYNTAX,
    STAGE_PREPROCESS,
    STAGE_DEPENDENCIES,
    STAGE_EXTRACT, // -Mextract
} Stage;

// Which of gfortran's runs an argument is for. Each is a bit, so that they make sets.
typedef enum Role {
    ROLE_FLAG = 1,
    ROLE_MACRO = 2,        // -D and -U
    ROLE_CONFORMANCE = 4,  // asks for standard Fortran, which rewritten text is not
    ROLE_DEPENDENCIES = 8, // whether and where to list them
    ROLE_TARGETS = 16,     // what the list looks like
    ROLE_LINK = 32,
    ROLE_LIBRARY = 64, // like an object, it is enough for a link
    ROLE_OBJECT = 128,
    ROLE_SOURCE = 256,
    ROLE_IDENTITY = 512, // warpfort's own macros, which are for Fortran alone
} Role;

typedef struct Argument {
    const char *text;
    Role role;
    const char *language; // of a source, as for -x
} Argument;

enum { MODEL_ON = 1, MODEL_GPU = 2, MODEL_CPU = 4, MODEL_FOLLOWS = 8 };
enum { SWITCH_DEFAULT, SWITCH_ON, SWITCH_OFF };
enum { MEMORY_DEFAULT, MEMORY_SEPARATE, MEMORY_SHARED };
enum { CONTRACTION_DEFAULT, CONTRACTION_ON, CONTRACTION_OFF };

typedef enum Help { HELP_NONE, HELP_SUMMARY, HELP_MANUAL, HELP_ROFF } Help;

typedef struct Options {
    Stage stage;
    VEC(Argument) arguments; // in the user's order
    StringVec typed_flags;   // but for those that name the output
    const char *output, *report, *page, *module_folder, *dependency_file;
    StringVec include_folders, macros; // as for PrescanOptions
    StringVec words;                   // link/settings.h
    StringVec cuda_libraries;
    const char *locals_flag;    // one that gives local variables a value which the source does not
    const char *host_only_flag; // one that kernels could not honour
    // What the table sets. After options_parse, a model is non-zero only if warpfort offloads it.
    int openacc, openmp, stdpar, default_target, no_gpu, no_autopar, memory, deep_copy, contraction;
    int implicit_sections, cuda, saves_locals, keeps_shapes, no_range_check;
    int real_8, double_8, integer_8, flushes_operands, flushes_results, gpu_flushes;
    int preprocess, is_preprocessed, omits_markers, lists_macros, free_form, fixed_line_length, backslash_escapes;
    int is_shared, is_partial, is_device_link, links_cxx, is_verbose, shows_version, help, tolerates_unknown;
    bool is_nvfortran; // driver/identity.h
    bool has_host_openmp, runs_on_cpu, is_unoptimised, checks, ignores_async, preprocesses_to_files;
    bool lists_dependencies, lists_phony_targets, names_targets;
} Options;

// The first argument is the program's name. Returns false after reporting errors; the options are then as complete as
// they could be made.
bool options_parse(Arena *arena, Diagnostics *diagnostics, StringVec arguments, Options *options);
void options_print_help(FILE *stream, Help style);

bool options_offload(const Options *options);
// Whether sources may use warpfort's modules.
bool options_have_modules(const Options *options);
// Whether the program may hand streams to CUDA's libraries, as it would under nvfortran.
bool options_are_for_cuda(const Options *options);
// The arguments whose role is in the set.
StringVec options_arguments(Arena *arena, const Options *options, unsigned roles);
