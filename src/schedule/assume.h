// schedule/assume.h: what nearly always holds of arrays, and makes a nest's addresses simpler.
#pragma once
#include "schedule/nest.h"

// Rewrites the nest as if assumed-shape arrays and pointers had adjacent elements, their whole slices were contiguous,
// and no declared extent were negative. An absent or unassociated array may have any stride. Returns that as an IR_BOOL
// for the launcher to check.
IrExpr *assume_plain_arrays(Schedule *schedule, Nest *nest);
