#include "ir/reduction.h"

#include <math.h>

static IrExpr *number(IrContext *ir, IrType type, int value)
{
    if (!ir_type_is_complex(type))
        return ir_convert(ir, type, ir_i64(ir, value));
    const IrType part = ir_type_of_parts(type);
    return ir_binary(ir, IR_COMPLEX, ir_real(ir, part, value), ir_real(ir, part, 0));
}

IrExpr *reduction_identity(IrContext *ir, const IrReduction *reduction)
{
    const IrType type = reduction->type;
    const bool is_min = reduction->op == IR_MIN;
    if (is_min || reduction->op == IR_MAX) {
        if (ir_type_is_real(type))
            return ir_real(ir, type, is_min ? INFINITY : -INFINITY);
        const int64_t largest = INT64_MAX >> (64 - 8 * ir_type_bytes(type));
        return ir_integer(ir, type, is_min ? largest : -largest - 1);
    }
    if (reduction->op == IR_AND && !reduction->is_logical)
        return number(ir, type, -1);
    return number(ir, type, reduction->op == IR_MULTIPLY || reduction->op == IR_AND || reduction->op == IR_EQUAL);
}

IrExpr *reduction_combine(IrContext *ir, const IrReduction *reduction, IrExpr *left, IrExpr *right)
{
    return ir_convert(ir, reduction->type, ir_binary(ir, reduction->op, left, right));
}

IrExpr *reduce_element(IrContext *ir, IrExpr *array, IrExpr *index, IrType type)
{
    return ir_index(ir, array, index, ir_i64(ir, ir_type_bytes(type)));
}

static IrStmt *loop_over_elements(const IrBuilder *builder, IrExpr *count)
{
    IrContext *ir = builder->ir;
    return ir_loop(builder, IR_SEQUENTIAL, ir_i64(ir, 0),
                   ir_binary(ir, IR_SUBTRACT, ir_convert(ir, IR_I64, count), ir_i64(ir, 1)));
}

void reduce_start(const IrBuilder *builder, const IrReductionVec *reductions)
{
    IrContext *ir = builder->ir;
    VEC_EACH (reduction, reductions) {
        IrExpr *identity = reduction_identity(ir, reduction);
        if (!reduction->target) {
            ir_assign(builder, reduction->var, identity);
            continue;
        }
        IrExpr *count = ir_binary(ir, IR_MAX, ir_convert(ir, IR_I64, reduction->count), ir_i64(ir, 0));
        ir_declare(builder, reduction->var,
                   ir_binary(ir, IR_MULTIPLY, count, ir_i64(ir, ir_type_bytes(reduction->type))));
        IrStmt *loop = loop_over_elements(builder, count);
        const IrBuilder inside = ir_into(builder, &loop->body);
        ir_store(&inside, reduce_element(ir, ir_address(ir, reduction->var), ir_read(ir, loop->var), reduction->type),
                 identity);
    }
}

void reduce_array_into_target(const IrBuilder *builder, const IrReduction *reduction)
{
    IrContext *ir = builder->ir;
    const IrType type = reduction->type;
    IrStmt *loop = loop_over_elements(builder, reduction->count);
    IrExpr *index = ir_read(ir, loop->var);
    const IrBuilder inside = ir_into(builder, &loop->body);
    IrExpr *own = ir_let(&inside, ir_load(ir, type, reduce_element(ir, ir_address(ir, reduction->var), index, type)));
    IrExpr *is_identity = ir_binary(ir, IR_EQUAL, own, reduction_identity(ir, reduction));
    const IrBuilder if_needed = ir_into(builder, &ir_if(&inside, ir_unary(ir, IR_NOT, is_identity))->body);
    IrVar *old = ir_declare(&if_needed, ir_scalar(ir, type, NULL), NULL)->var;
    ir_emit(&if_needed, (IrStmt){.kind = IR_ATOMIC,
                                 .var = old,
                                 .address = reduce_element(ir, reduction->target, index, type),
                                 .value = reduction_combine(ir, reduction, ir_read(ir, old), own)});
}
