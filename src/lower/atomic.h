// lower/atomic.h: the atomic construct of either model.
#pragma once
#include "lower/context.h"

void lower_atomic(Lowering *self, const Stmt *construct);
