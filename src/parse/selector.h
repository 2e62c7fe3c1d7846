// parse/selector.h: OpenMP's context selectors, which choose among the variants of a directive or a procedure.
#pragma once
#include "parse/directive.h"

typedef struct Choice {
    const Expr *assumed; // a condition that is taken to be `assumption`, or NULL
    bool assumption;
    const Clause *best; // NULL if none matches
    int64_t score;
    const Expr *undecided; // a trait that only the running program could judge, or NULL
} Choice;

// Weighs a `when` or `match` clause inside these constructs. With OMP_TARGET among them, the device is a GPU.
void selector_consider(Choice *choice, const Clause *clause, Leaves constructs);
// Turns a metadirective into the variant that it stands for, unless that cannot be decided.
void metadirective_settle(Arena *arena, Stmt *stmt, Leaves constructs);
