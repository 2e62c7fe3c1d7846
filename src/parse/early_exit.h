// parse/early_exit.h: loops that a branch leaves before their last iteration.
//
// Such a loop cannot be spread. Programs for nvfortran mark them all the same, so an OpenACC one runs in order.
#pragma once
#include "base/diag.h"
#include "parse/ast.h"

// Whether an `exit`, a `return`, a `go to` or the `cycle` of an outer loop leads out of the loop.
bool loop_is_left_early(const Stmt *loop);
// Sets `is_in_order` on the OpenACC directives of such loops, with a warning. If gangs would have divided the loop, its
// `parallel` construct becomes `serial`, so that no second gang repeats it. That is not possible under `num_gangs` or
// for a caller's gangs, and there lowering refuses the branch.
void order_loops_left_early(Diagnostics *diagnostics, const UnitVec *units);
