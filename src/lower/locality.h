// lower/locality.h: the arrays, structures and strings that a `do concurrent` uses as temporaries without saying so.
//
//   do concurrent (i = 1:n)            Fortran lets every iteration define `work` and then read it, so each needs a
//     work = a(:, i)                   copy of its own. Numbers and logicals are left to the scheduler.
//     b(i) = sum(work)
#pragma once
#include "lower/loop.h"

// Makes them private in the plan. Where that cannot be shown to keep every result, the loop is no longer taken to be
// parallel.
void locality_infer(Lowering *self, const Stmt *loop, LoopPlan *plan);
