// analyse/refill.h: a shared array that every iteration fills with the same values before it reads them.
//
//   !$acc parallel loop          Iterations that run at once overwrite each other's `weights`, but with what is
//   do i = 1, n                  already there. So the loop gives the result of running in order.
//     weights = 2*stencil
//     b(i) = sum(weights*a(i:i+6))
#pragma once
#include "analyse/memory.h"

// Whether that holds of the array that `write` is to. The loop's directive vouches that differently named ones are
// apart.
bool refill_is_harmless(const Memory *memory, const IrStmt *loop, const Access *write);
