// inline/program.h: the units that a compile or a link can see, and the calls between them.
#pragma once
#include "ir/ir.h"

// Zero it, then set `ir`.
typedef struct Program {
    IrContext *ir;
    Map procedures; // IrProcedure by symbol
    Map declared;   // the symbols of globals that are declared for the device
} Program;

// Where two units define a procedure the first wins, as in the linker.
void program_add_unit(Program *program, const IrUnit *unit);

// The symbols that the region calls, directly or not, and that no unit added so far defines.
StringVec program_missing_callees(const Program *program, const IrRegion *region);

// Whether the region calls into units not added yet, so that it cannot be planned.
bool program_region_is_open(const Program *program, const IrRegion *region);
