// lower/expression.h: the value of a term. Calls, and whatever else needs statements, are emitted first; the IR that
// is returned reads its operands where it is used, so `keep` it if they may be assigned before then.
#pragma once
#include "lower/value.h"

// An array is given in memory: a variable as itself, and anything else in a temporary.
Value lower_value(Lowering *self, const Term *term);
// A scalar number, or a logical as IR_BOOL.
IrExpr *lower_number(Lowering *self, const Term *term);
// A scalar integer as IR_I64.
IrExpr *lower_index(Lowering *self, const Term *term);
// A scalar logical, from the syntax tree.
IrExpr *lower_condition(Lowering *self, const Expr *expr);
// The number or logical `condition ? if_true : if_false`, of which only one is evaluated.
IrExpr *lower_choice(Lowering *self, IrExpr *condition, const Term *if_true, const Term *if_false);

// Between numeric types, as assignment does.
IrExpr *convert_number(Lowering *self, IrType type, IrExpr *value);
// a * b + c, rounded once if they are real and the options allow it.
IrExpr *multiply_add(Lowering *self, IrExpr *a, IrExpr *b, IrExpr *c);
// A relational operation on two scalars of one type.
IrExpr *compare_values(Lowering *self, Operation operation, const Value *left, const Value *right);
