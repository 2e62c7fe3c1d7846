// lower/call.h: references to procedures other than intrinsics.
#pragma once
#include "lower/value.h"

// A TERM_CALL, or one element of an elemental one. The value of a subroutine is empty.
Value lower_call(Lowering *self, const Term *call);
// The symbol of the procedure's IrProcedure.
Name callee_symbol(Lowering *self, Symbol *procedure);
// A TERM_CALL or TERM_INTRINSIC that is a statement. An elemental one is applied to each element.
void lower_subroutine_call(Lowering *self, const Term *call);
