// ir/verify.h: checks that IR keeps the rules of ir/ir.h. Each gives NULL, or the first fault, in the context's arena.
#pragma once
#include "ir/ir.h"

// The type that the operands give one node, or its own where the operation leaves it free; IR_VOID if it is faulty.
IrType ir_checked_type(const IrExpr *node);

// Types, operands and labels.
const char *ir_verify_block(IrContext *ir, const IrBlock *block);

// These also check that each variable is used only where it is declared.
const char *ir_verify_procedure(IrContext *ir, const IrProcedure *procedure);
const char *ir_verify_region(IrContext *ir, const IrRegion *region);
const char *ir_verify_unit(IrContext *ir, const IrUnit *unit);
