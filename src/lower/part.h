// lower/part.h: components that are private or reduced on their own, as in `private(t%work)`.
//
// Such a part has a symbol of its own, which a frame binds like a variable's. Wherever it is bound, designators reach
// the copy, and the structures around the part cannot be named whole, since they do not hold that copy.
#pragma once
#include "lower/variable.h"

// The one symbol for this component of `whole`, which is a scalar variable or part.
Symbol *part_of(Lowering *self, Symbol *whole, const Symbol *component);
// The same, but NULL unless a clause has named it, or a part of it.
Symbol *part_find(const Lowering *self, const Symbol *whole, const Symbol *component);
// Whether the designator leads through a part that is private here.
bool part_is_private(const Lowering *self, const Designator *designator);
// Refuses if a part of `whole` has a copy here.
void part_check_whole(Lowering *self, const Symbol *whole);
