// lower/tasks.h: the variables that are private to an OpenMP task without a clause. A task runs at once, on the thread
// that makes it, so there is no more to it than that.
#pragma once
#include "lower/sharing.h"

// The variables of the do loops in a construct, which is also so of a thread's implicit task.
void task_add_loop_variables(Lowering *self, Sharing *sharing, const Stmt *construct);
// Those, and as firstprivate all that belong to the thread that makes the task.
void task_add_implicit(Lowering *self, Sharing *sharing, const Stmt *construct);
