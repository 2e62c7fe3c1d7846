// lower/lower.h: from a parsed file to IR. OpenMP, OpenACC and `do concurrent` all end here.
//
// Every procedure becomes an IrProcedure, or a refusal that matters only if a kernel reaches it. Every compute region
// becomes an IrRegion, and what is wrong with it is reported at once. Clauses that move data, choose a device or a
// queue, or set the geometry are not looked at beyond the names that they list: the host's code performs them.
#pragma once
#include "ir/ir.h"
#include "parse/directive.h"
#include "resolve/resolve.h"

// For list-directed output with `advance=`, which nvfortran allows.
#define FORMAT_LIKE_A_LIST "(*(:,1x,g0))"

typedef struct LowerOptions {
    bool openmp;       // `target` constructs are regions
    bool stdpar;       // so is each outermost `do concurrent` of host code
    bool forms_fma;    // a real product and the sum that it feeds are rounded once
    bool spreads_auto; // plain loops in a region may be spread over threads
    bool checks;       // subscripts are marked with their bounds
} LowerOptions;

// A whole variable of the host, which may be optional, unallocated, a pointer, of assumed size or an associate name.
// Of a pointer or allocatable, the view is that of its target. Memory that is IR_FIRSTPRIVATE is to be passed as a
// copy. Of a dummy procedure or a procedure pointer, the view is that of its address.
typedef struct CapturedVariable {
    Symbol *symbol;
    Name spelling; // its name where the region stands
    // Instead of the variable, which is polymorphic, the view is that of the four bytes at the start of the table of
    // its dynamic type (derived_hash). Its base is null if the variable is absent or has no target.
    bool is_type_tag;
    bool is_presence; // instead, the view is that of a four-byte 1, or is null if the optional variable is absent
} CapturedVariable;

typedef struct LoweredRegion {
    // A STMT_CONSTRUCT with one of REGION_LEAVES, or a STMT_DO_CONCURRENT. No region holds another.
    const Stmt *construct;
    const Unit *unit;
    Scope *scope;                   // the innermost one around the construct
    IrRegion *region;               // its `symbol` is the launcher's
    VEC(CapturedVariable) captures; // one for each of region->captures
} LoweredRegion;

// A private variable of a module of this file that device code names. That module must define the function
// `void *symbol(void)`, which returns the variable's address; for a pointer or allocatable, that of its descriptor.
typedef struct Accessor {
    Symbol *variable;
    Name symbol;
} Accessor;

typedef struct LoweredFile {
    IrUnit *unit;               // `options` is left to the caller
    VEC(LoweredRegion) regions; // in source order
    VEC(Accessor) accessors;
    bool has_failed; // errors were reported, and the regions that had them are left out
} LoweredFile;

// The result lives in ir->arena.
LoweredFile *lower_file(IrContext *ir, Resolver *resolver, const SyntaxTree *tree, const LowerOptions *options,
                        Diagnostics *diagnostics);
