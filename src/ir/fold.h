// ir/fold.h: the identities that every new expression passes through.
#pragma once
#include "ir/ir.h"

// A simpler expression with the value of `node`, or NULL.
IrExpr *ir_fold(IrContext *ir, const IrExpr *node);
