// lower/combiner.h: the reductions of `declare reduction`. Each copy is a private variable that joins the original,
// under a lock, when its life ends.
#pragma once
#include "lower/value.h"

// NULL if this file declares no such reduction.
const Combiner *combiner_find(Lowering *self, Name identifier, Type type);
// Initialises `copy`, and has the innermost frame combine it into `original` at its end.
void combiner_start(Lowering *self, const Combiner *combiner, const Value *copy, const Value *original);
