// schedule/threads.h: programs that can tell teams and threads apart.
#pragma once
#include "schedule/nest.h"

// One of those that iterations are dealt to.
typedef struct Hand {
    IrExpr *rank, *size; // integers: which it is, of how many
    IrExpr *chunk;       // as in IrStmt, where NULL is 1
} Hand;

typedef struct Run {
    IrExpr *first, *last; // IR_I64 positions from 0
} Run;

// Moves the builder to where it emits code for each of the hand's runs among `count` iterations.
Run threads_emit_runs(IrBuilder *builder, Hand hand, IrExpr *count);
// Emits the nest's body for each of the hand's iterations.
void threads_emit_share(const IrBuilder *builder, Hand hand, const Nest *nest);

// The IR_I32 number of a team's threads that the region may use, on the device.
IrExpr *threads_limit(const Schedule *schedule);
// Whether anything in the block asks which team or thread it is, or how many there are.
bool threads_are_visible(IrContext *ir, const IrBlock *block);
// Answers the inquiries for a team whose IR_I32 size is `count`.
void threads_answer(IrContext *ir, const IrBlock *block, IrExpr *number, IrExpr *count);
// Turns an IR_THREADS without reductions into a block for the thread that reaches it.
void threads_disband(IrContext *ir, IrStmt *threads);
bool statement_starts_threads(const IrStmt *statement);
// Adds the captured scalars that must be in memory, since threads may take turns to change them.
void threads_add_guarded_scalars(const Schedule *schedule, IrVarSet *scalars);
