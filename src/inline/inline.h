// inline/inline.h: replace each call in a region by its callee's body, before anything is scheduled.
//
// Every parameter is a scalar, so no kind of argument stands in the way. Only recursion, and a region that has
// outgrown INLINE_MAX_STATEMENTS or INLINE_MAX_DEPTH, leave real calls.
#pragma once
#include "base/remarks.h"
#include "inline/program.h"

enum { INLINE_MAX_STATEMENTS = 60000, INLINE_MAX_DEPTH = 100 };

typedef VEC(IrProcedure *) IrProcedureVec;

typedef struct Inlined {
    IrBlock body;
    IrProcedureVec outlined; // copies of the procedures that are still called
} Inlined;

// Works on a copy of the region's body. Reports each callee without device code, and then returns false.
bool inline_region(const Program *program, const IrRegion *region, Inlined *result, Remarks *remarks,
                   Diagnostics *diagnostics);
