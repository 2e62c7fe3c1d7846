// lower/constructor.h: array constructors.
#pragma once
#include "lower/value.h"

// A TERM_ARRAY, in a temporary.
Value lower_constructor(Lowering *self, const Term *array);
