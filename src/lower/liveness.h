// lower/liveness.h: which variables are only the temporaries of `do concurrent` loops, so that no value of
// theirs need come back from a kernel.
#pragma once
#include "lower/context.h"

// Whether nothing outside an outermost `do concurrent` can read a value that it leaves in the variable.
bool liveness_is_dead_after(Lowering *self, Symbol *variable, const Stmt *loop);
