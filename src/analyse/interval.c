#include "analyse/interval.h"

#include "analyse/polynomial.h"

// `extreme` is IR_MIN or IR_MAX.
static IrExpr *bound_of(IrContext *ir, IrExpr *expr, const IndexRangeVec *ranges, IrOp extreme)
{
    for (size_t i = ranges->count; i-- > 0;) {
        const IndexRange *range = &ranges->items[i];
        IrExpr *coefficient, *rest;
        if (!ir_mentions(expr, range->index))
            continue;
        if (!polynomial_split(ir, expr, range->index, &coefficient, &rest))
            return NULL;
        IrExpr *at_lower = ir_binary(ir, IR_MULTIPLY, coefficient, ir_convert(ir, IR_I64, range->lower));
        IrExpr *at_upper = ir_binary(ir, IR_MULTIPLY, coefficient, ir_convert(ir, IR_I64, range->upper));
        int64_t slope;
        IrExpr *part = ir_binary(ir, extreme, at_lower, at_upper);
        if (ir_is_integer(coefficient, &slope))
            part = (slope > 0) == (extreme == IR_MIN) ? at_lower : at_upper;
        expr = ir_binary(ir, IR_ADD, rest, part);
    }
    return polynomial_normal_form(ir, expr);
}

bool interval_of(IrContext *ir, IrExpr *expr, const IndexRangeVec *ranges, Interval *interval)
{
    *interval = (Interval){bound_of(ir, expr, ranges, IR_MIN), bound_of(ir, expr, ranges, IR_MAX)};
    return interval->least && interval->greatest;
}

IrExpr *index_range_count(IrContext *ir, const IndexRange *range)
{
    IrExpr *span =
        ir_binary(ir, IR_SUBTRACT, ir_convert(ir, IR_I64, range->upper), ir_convert(ir, IR_I64, range->lower));
    return ir_binary(ir, IR_MAX, ir_binary(ir, IR_ADD, span, ir_i64(ir, 1)), ir_i64(ir, 0));
}
