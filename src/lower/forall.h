// lower/forall.h: the forall statement and construct.
#pragma once
#include "lower/context.h"

void lower_forall(Lowering *self, const Stmt *stmt);
