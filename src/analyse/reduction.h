// analyse/reduction.h: recognising reductions.
#pragma once
#include "ir/reduction.h"
#include "ir/walk.h"

// Whether all that the loop does with `var` is to fold values into it with one operator, as in `s = s + x`,
// `m = max(m, x)` and `if (x > m) m = x`. If so, fills in `reduction`.
bool reduction_infer(IrContext *ir, const IrStmt *loop, IrVar *var, IrReduction *reduction);

// If `value` combines `var` with an operand that is free of it, returns that operand and sets `op`. `value` may be
// NULL.
IrExpr *reduction_operand(IrContext *ir, IrExpr *value, const IrVar *var, IrOp *op);

IrReduction *reduction_find(const IrReductionVec *reductions, const IrVar *var);
// As a clause would have it: "+", "max", ".and.".
const char *reduction_spelling(const IrReduction *reduction);
IrVarSet reduction_vars(IrContext *ir, const IrReductionVec *reductions);
bool reduction_any_is_of_array(const IrReductionVec *reductions);
