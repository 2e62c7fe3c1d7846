// lower/loop.h: do loops of every kind, with or without a directive.
#pragma once
#include "lower/sharing.h"

// What a directive, or the lack of one, says about a loop.
typedef struct LoopPlan {
    IrLoopMode mode;
    unsigned levels;
    int64_t depth; // how many loops it covers
    Sharing sharing;
    Location where;     // of the directive, if there is one
    bool keeps_indices; // they have their last values afterwards, even if each iteration has its own
    // As in IrStmt.
    bool is_divided;
    IrExpr *thread_count, *gang_chunk, *thread_chunk;
} LoopPlan;

// A do, do while or do concurrent.
void lower_loop(Lowering *self, const Stmt *stmt, LoopPlan *plan);

// The values that the variable of a loop takes.
typedef struct Range {
    IrExpr *first, *step;  // of the variable's type
    IrExpr *lower, *upper; // of the IR_LOOP
} Range;

// If `is_kept`, the result does not depend on later assignments.
Range range_evaluate(Lowering *self, const Symbol *variable, const LoopControl *control, bool is_kept);
// The variable's value when the IR_LOOP's index is `index`.
IrExpr *range_value(Lowering *self, const Range *range, IrExpr *index);
