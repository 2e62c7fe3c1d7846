// lower/variant.h: `declare variant`, by which a call in device code means another procedure than the one it names.
#pragma once
#include "lower/context.h"

// The procedure that stands for `base` at the current statement, which may be `base` itself.
Symbol *variant_of(Lowering *self, Symbol *base);
// For callers in other files, which cannot see the directive: makes the procedure a call to the variant that any device
// code would choose, and returns true, if there is one.
bool variant_forward(Lowering *self, Symbol *base, const IrProcedure *procedure);
