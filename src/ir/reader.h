// ir/reader.h: reads what ir_print_unit wrote. A procedure is read only when it is asked for, since kernels reach few
// of a large program's. All that is read is verified. Each function gives NULL, or why the text cannot be read.
#pragma once
#include "ir/ir.h"

enum { IR_MAX_NESTING = 20000 }; // of expressions and blocks together

// Zero it, then set `ir` and, to have the source lines that the text carries, `sources`.
typedef struct IrReader {
    IrContext *ir;
    Diagnostics *sources;
    VEC(IrUnit *) units; // each lists those of its procedures that have been read
    Map procedures;      // where the text of each is, by symbol; the first wins
    Map choices;         // of the sets that no call has named yet (ir/choice.h)
    StringVec called;    // callees that were met and may be unread
} IrReader;

// Adds each unit of `text`, which must outlive the reader, and its regions if they are wanted.
const char *ir_read_units(IrReader *reader, const char *text, size_t length, bool wants_regions);
// Adds the procedure to its unit, unless it is there already or no unit has it.
const char *ir_read_procedure(IrReader *reader, Name symbol);
// The same for every procedure that what has been read can reach.
const char *ir_read_callees(IrReader *reader);
