// lower/assignment.h: assignment to scalars and arrays, and the `where` construct.
#pragma once
#include "lower/array.h"

void lower_assignment(Lowering *self, const Assignment *assignment);
void lower_where(Lowering *self, const Stmt *stmt);
