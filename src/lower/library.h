// lower/library.h: external functions that device code has built in: the inquiries of OpenMP and OpenACC, and the
// mathematical functions of the C library.
#pragma once
#include "lower/value.h"

// Returns false if the call is of something else.
bool lower_library_call(Lowering *self, const Term *call, Value *result);
