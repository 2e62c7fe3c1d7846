// The typing rules of expressions.
#include "ir/verify.h"

#include "ir/build.h"

// Sets of types.
enum {
    BOOLEAN = 1 << IR_BOOL,
    POINTER = 1 << IR_PTR,
    INTEGERS = 1 << IR_I8 | 1 << IR_I16 | 1 << IR_I32 | 1 << IR_I64,
    REALS = 1 << IR_F32 | 1 << IR_F64,
    COMPLEXES = 1 << IR_C32 | 1 << IR_C64,
    NUMBERS = INTEGERS | REALS | COMPLEXES,
    VALUES = NUMBERS | BOOLEAN | POINTER,
};

static const int operand_counts[IR_OP_COUNT] = {
#define X(op, text, operands) [op] = (operands),
    IR_OPS(X)
#undef X
};

// For the operations whose operands all have one type: the types allowed.
static const unsigned uniform_operands[IR_OP_COUNT] = {
    [IR_FIELD] = POINTER,
    [IR_DESCRIPTOR] = POINTER,
    [IR_LOAD] = POINTER,
    [IR_PAREN] = VALUES,
    [IR_NEGATE] = NUMBERS,
    [IR_ADD] = NUMBERS,
    [IR_SUBTRACT] = NUMBERS,
    [IR_MULTIPLY] = NUMBERS,
    [IR_DIVIDE] = NUMBERS,
    [IR_REMAINDER] = INTEGERS,
    [IR_FMA] = REALS,
    [IR_MIN] = INTEGERS | REALS,
    [IR_MAX] = INTEGERS | REALS,
    [IR_NOT] = INTEGERS | BOOLEAN,
    [IR_AND] = INTEGERS | BOOLEAN,
    [IR_OR] = INTEGERS | BOOLEAN,
    [IR_XOR] = INTEGERS | BOOLEAN,
    [IR_EQUAL] = VALUES,
    [IR_NOT_EQUAL] = VALUES,
    [IR_LESS] = INTEGERS | REALS | POINTER,
    [IR_LESS_EQUAL] = INTEGERS | REALS | POINTER,
    [IR_COMPLEX] = REALS,
    [IR_REAL_PART] = COMPLEXES,
    [IR_IMAGINARY_PART] = COMPLEXES,
};

static bool is_among(IrType type, unsigned types)
{
    return types >> type & 1;
}

static IrType when(bool holds, IrType type)
{
    return holds ? type : IR_VOID;
}

static bool has_sound_operands(const IrExpr *node)
{
    const int wanted = operand_counts[node->op];
    if (wanted < 0 ? node->operand_count < 1 : node->operand_count != wanted)
        return false;
    const unsigned uniform = uniform_operands[node->op];
    for (int i = 0; i < node->operand_count; i++) {
        const IrExpr *operand = node->operands[i];
        if (!operand || (uniform && (operand->type != node->operands[0]->type || !is_among(operand->type, uniform))))
            return false;
    }
    return true;
}

static bool converts(IrType from, IrType to)
{
    if (from == IR_PTR || to == IR_PTR)
        return from == IR_I64 || to == IR_I64;
    return is_among(from, INTEGERS | REALS | BOOLEAN) && is_among(to, INTEGERS | REALS | BOOLEAN);
}

static bool shares_bits(IrType from, IrType to)
{
    return is_among(from, INTEGERS | REALS) && is_among(to, INTEGERS | REALS) &&
           ir_type_bytes(from) == ir_type_bytes(to);
}

IrType ir_checked_type(const IrExpr *node)
{
    if (!has_sound_operands(node))
        return IR_VOID;
    IrExpr *const *operands = node->operands;
    const IrType first = node->operand_count ? operands[0]->type : IR_VOID;
    switch (node->op) {
    case IR_INTEGER:
        return when(is_among(node->type, INTEGERS | BOOLEAN | POINTER), node->type);
    case IR_REAL:
        return when(is_among(node->type, REALS), node->type);
    case IR_READ:
        return node->var && node->var->kind == IR_SCALAR ? node->var->type : IR_VOID;
    case IR_ADDRESS:
        return when(node->var, IR_PTR);
    case IR_INDEX:
        return when(first == IR_PTR && operands[1]->type == IR_I64 && operands[2]->type == IR_I64, IR_PTR);
    case IR_DESCRIPTOR:
        return when(node->integer >= 0 && node->integer <= IR_MAX_RANK, IR_PTR);
    case IR_LOAD:
        return node->type;
    case IR_CONVERT:
        return when(converts(first, node->type), node->type);
    case IR_BITCAST:
        return when(shares_bits(first, node->type), node->type);
    case IR_EQUAL:
    case IR_NOT_EQUAL:
    case IR_LESS:
    case IR_LESS_EQUAL:
        return IR_BOOL;
    case IR_SELECT:
        return when(first == IR_BOOL && operands[1]->type == operands[2]->type, operands[1]->type);
    case IR_COMPLEX:
        return first == IR_F32 ? IR_C32 : IR_C64;
    case IR_REAL_PART:
    case IR_IMAGINARY_PART:
        return ir_type_of_parts(first);
    case IR_MATH:
        return when(node->name, node->type);
    case IR_INQUIRY:
        return when(node->integer >= 0 && node->integer < IR_INQUIRY_COUNT, IR_I32);
    default:
        return first;
    }
}
