// lower/character.h: strings, which are an address and a length. Only the default kind is supported.
#pragma once
#include "lower/value.h"

// Pads or cuts. The two are disjoint, or start at the same place.
void character_copy(Lowering *self, const Value *place, const Value *source);
Value character_concatenate(Lowering *self, const Value *left, const Value *right);
// An IR_I32 with the sign of left - right.
IrExpr *character_compare(Lowering *self, const Value *left, const Value *right);
// Returns false unless the term is one of the intrinsics on strings.
bool lower_character_intrinsic(Lowering *self, const Term *term, Value *result);
