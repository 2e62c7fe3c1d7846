#include "ir/fold.h"

#include "ir/build.h"

static bool is_exact(IrType type)
{
    return !ir_type_is_real(type) && !ir_type_is_complex(type);
}

static IrExpr *fold_integers(IrContext *ir, const IrExpr *node, int64_t a, int64_t b)
{
    const IrType type = node->type;
    const bool can_divide = b != 0 && b != -1;
    switch (node->op) {
    case IR_ADD:
        return ir_integer(ir, type, (int64_t)((uint64_t)a + (uint64_t)b));
    case IR_SUBTRACT:
        return ir_integer(ir, type, (int64_t)((uint64_t)a - (uint64_t)b));
    case IR_MULTIPLY:
        return ir_integer(ir, type, (int64_t)((uint64_t)a * (uint64_t)b));
    case IR_DIVIDE:
        return can_divide ? ir_integer(ir, type, a / b) : NULL;
    case IR_REMAINDER:
        return can_divide ? ir_integer(ir, type, a % b) : NULL;
    case IR_MIN:
        return ir_integer(ir, type, a < b ? a : b);
    case IR_MAX:
        return ir_integer(ir, type, a > b ? a : b);
    case IR_AND:
        return ir_integer(ir, type, a & b);
    case IR_OR:
        return ir_integer(ir, type, a | b);
    case IR_XOR:
        return ir_integer(ir, type, a ^ b);
    case IR_EQUAL:
        return ir_bool(ir, a == b);
    case IR_NOT_EQUAL:
        return ir_bool(ir, a != b);
    case IR_LESS:
        return ir_bool(ir, a < b);
    case IR_LESS_EQUAL:
        return ir_bool(ir, a <= b);
    default:
        return NULL;
    }
}

static bool is_commutative(IrOp op)
{
    return op == IR_ADD || op == IR_MULTIPLY || op == IR_MIN || op == IR_MAX || op == IR_AND || op == IR_OR ||
           op == IR_XOR || op == IR_EQUAL || op == IR_NOT_EQUAL;
}

static bool is_never_null(const IrExpr *address)
{
    while (address->op == IR_INDEX || address->op == IR_FIELD || address->op == IR_DESCRIPTOR)
        address = address->operands[0];
    return address->op == IR_ADDRESS;
}

static IrExpr *fold_test_against_zero(IrContext *ir, IrOp op, IrExpr *value)
{
    IrExpr *is_not_zero = NULL;
    if (value->op == IR_CONVERT && value->operands[0]->type == IR_BOOL)
        is_not_zero = value->operands[0];
    else if (value->type == IR_PTR && is_never_null(value))
        is_not_zero = ir_bool(ir, true);
    return is_not_zero && op == IR_EQUAL ? ir_unary(ir, IR_NOT, is_not_zero) : is_not_zero;
}

static IrExpr *fold_constant_on_right(IrContext *ir, const IrExpr *node, int64_t constant)
{
    IrExpr *left = node->operands[0], *right = node->operands[1];
    const IrOp op = node->op;
    const int64_t all_ones = node->type == IR_BOOL ? 1 : -1;
    if (op == IR_SUBTRACT)
        return ir_binary(ir, IR_ADD, left, ir_unary(ir, IR_NEGATE, right));
    if ((constant == 0 && (op == IR_ADD || op == IR_OR || op == IR_XOR)) ||
        (constant == 1 && (op == IR_MULTIPLY || op == IR_DIVIDE)) || (constant == all_ones && op == IR_AND))
        return left;
    if ((constant == 0 && (op == IR_MULTIPLY || op == IR_AND)) || (constant == all_ones && op == IR_OR))
        return right;
    if (op == IR_EQUAL || op == IR_NOT_EQUAL)
        return constant == 0 ? fold_test_against_zero(ir, op, left) : NULL;
    if (is_commutative(op) && left->op == op && ir_is_integer(left->operands[1], NULL))
        return ir_binary(ir, op, left->operands[0], ir_binary(ir, op, left->operands[1], right));
    return NULL;
}

static IrExpr *fold_same_operands(IrContext *ir, const IrExpr *node)
{
    switch (node->op) {
    case IR_MIN:
    case IR_MAX:
    case IR_AND:
    case IR_OR:
        return node->operands[0];
    case IR_SUBTRACT:
    case IR_XOR:
    case IR_NOT_EQUAL:
    case IR_LESS:
        return ir_zero(ir, node->type);
    case IR_EQUAL:
    case IR_LESS_EQUAL:
        return ir_bool(ir, true);
    default:
        return NULL;
    }
}

static IrExpr *fold_binary(IrContext *ir, const IrExpr *node)
{
    IrExpr *left = node->operands[0], *right = node->operands[1];
    int64_t a = 0, b = 0;
    const bool left_is_constant = ir_is_integer(left, &a), right_is_constant = ir_is_integer(right, &b);
    if (left_is_constant && right_is_constant)
        return fold_integers(ir, node, a, b);
    if (left_is_constant && is_commutative(node->op))
        return ir_binary(ir, node->op, right, left);
    if (right_is_constant)
        return fold_constant_on_right(ir, node, b);
    return left == right ? fold_same_operands(ir, node) : NULL;
}

static IrExpr *fold_conversion(IrContext *ir, IrType type, IrExpr *value)
{
    if (value->type == type)
        return value;
    if (value->op == IR_INTEGER && ir_type_is_real(type))
        return ir_real(ir, type, type == IR_F32 ? (double)(float)value->integer : (double)value->integer);
    if (value->op == IR_INTEGER && is_exact(type))
        return ir_integer(ir, type, value->integer);
    if (value->op == IR_REAL && ir_type_is_real(type))
        return ir_real(ir, type, value->real);
    if (type == IR_BOOL && ir_type_is_integer(value->type))
        return ir_binary(ir, IR_NOT_EQUAL, value, ir_zero(ir, value->type));
    if (value->op != IR_CONVERT || !is_exact(value->type))
        return NULL;
    // A conversion that lost nothing can be skipped.
    IrExpr *source = value->operands[0];
    const bool is_lossless =
        value->type != IR_BOOL && is_exact(source->type) && ir_type_bytes(source->type) <= ir_type_bytes(value->type);
    const bool stays_legal = (source->type != IR_PTR && type != IR_PTR) || source->type == type;
    return is_lossless && stays_legal ? ir_convert(ir, type, source) : NULL;
}

static IrExpr *fold_unary(IrContext *ir, const IrExpr *node)
{
    IrExpr *value = node->operands[0];
    switch (node->op) {
    case IR_CONVERT:
        return fold_conversion(ir, node->type, value);
    case IR_DESCRIPTOR:
        return value->op == IR_DESCRIPTOR ? value : NULL;
    case IR_LOAD:
        if (value->op == IR_ADDRESS && value->var->kind == IR_SCALAR && value->var->type == node->type)
            return ir_read(ir, value->var);
        return NULL;
    case IR_PAREN:
        return is_exact(node->type) || value->operand_count == 0 || value->op == IR_PAREN ? value : NULL;
    case IR_NEGATE:
        if (value->op == IR_INTEGER)
            return ir_integer(ir, node->type, (int64_t)(0 - (uint64_t)value->integer));
        return value->op == IR_REAL ? ir_real(ir, node->type, -value->real) : NULL;
    case IR_NOT:
        if (value->op == IR_INTEGER)
            return ir_integer(ir, node->type, node->type == IR_BOOL ? !value->integer : ~value->integer);
        return value->op == IR_NOT ? value->operands[0] : NULL;
    case IR_REAL_PART:
    case IR_IMAGINARY_PART:
        return value->op == IR_COMPLEX ? value->operands[node->op == IR_IMAGINARY_PART] : NULL;
    default:
        return NULL;
    }
}

IrExpr *ir_fold(IrContext *ir, const IrExpr *node)
{
    IrExpr *const *operands = node->operands;
    if (node->op == IR_MATH)
        return NULL;
    if (node->operand_count == 1)
        return fold_unary(ir, node);
    if (node->operand_count == 2 && is_exact(operands[0]->type))
        return fold_binary(ir, node);
    if (node->op == IR_SELECT && operands[0]->op == IR_INTEGER)
        return operands[operands[0]->integer ? 1 : 2];
    if (node->op == IR_SELECT && operands[1] == operands[2])
        return operands[1];
    return NULL;
}
