// lower/liveness.h: which scalars of the host are only the temporaries of `do concurrent` loops, so that no value of
// theirs need come back from a kernel.
#pragma once
#include "lower/context.h"

// Whether nothing outside the region can read a value that the region leaves in the variable.
bool liveness_is_dead_after(Lowering *self, const Symbol *scalar, const LoweredRegion *region);
