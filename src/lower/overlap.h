// lower/overlap.h: whether an assignment could change what it has yet to read. Every answer errs towards yes.
#pragma once
#include "lower/context.h"

// Whether storing an element of `target` may change a later element of `value`, as lower/array.h computes it.
// Unless `in_step`, the two are not even indexed alike.
bool overlaps_by_element(Lowering *self, const Term *target, const Term *value, bool in_step);
// Whether storing `target` in one iteration of a forall over `indices` may change `value` in another.
bool overlaps_by_iteration(const Term *target, const Term *value, const SymbolVec *indices);
