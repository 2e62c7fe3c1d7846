// The intrinsics on the bits of integers, and `transfer`.
#include "lower/designator.h"
#include "lower/expression.h"
#include "lower/intrinsic.h"

enum { BITS_PER_BYTE = 8 };

static IrExpr *count_argument(Lowering *self, const Term *term, size_t position)
{
    return share(self, ir_convert(self->ir, IR_I32, number_argument(self, term, position)));
}

static IrExpr *width_of(Lowering *self, IrType type)
{
    return number(self, IR_I32, BITS_PER_BYTE * ir_type_bytes(type));
}

static IrExpr *shift(Lowering *self, const char *how, IrExpr *bits, IrExpr *count)
{
    return ir_math(self->ir, bits->type, how, bits, count, NULL);
}

static IrExpr *low_bits(Lowering *self, IrType type, IrExpr *count)
{
    return negation(self, shift(self, "shiftl", number(self, type, -1), count));
}

static IrExpr *extract_bits(Lowering *self, IrExpr *bits, IrExpr *position, IrExpr *count)
{
    return binary(self, IR_AND, shift(self, "shiftr", bits, position), low_bits(self, bits->type, count));
}

static IrExpr *blend_bits(Lowering *self, IrExpr *where_set, IrExpr *where_clear, IrExpr *mask)
{
    mask = share(self, mask);
    return binary(self, IR_OR, binary(self, IR_AND, where_set, mask),
                  binary(self, IR_AND, where_clear, negation(self, mask)));
}

static IrExpr *lower_positional(Lowering *self, const Term *term)
{
    IrExpr *bits = number_argument(self, term, 0), *count = count_argument(self, term, 1);
    IrExpr *bit = shift(self, "shiftl", number(self, bits->type, 1), count);
    switch (term->intrinsic) {
    case INTRINSIC_BTEST:
        return against_zero(self, IR_NOT_EQUAL, binary(self, IR_AND, bits, bit));
    case INTRINSIC_IBCLR:
        return binary(self, IR_AND, bits, negation(self, bit));
    case INTRINSIC_IBSET:
        return binary(self, IR_OR, bits, bit);
    case INTRINSIC_IBITS:
        return extract_bits(self, bits, count, count_argument(self, term, 2));
    case INTRINSIC_ISHFTC: {
        IrExpr *size = optional_argument(self, argument_of(term, 2), width_of(self, bits->type));
        return ir_math(self->ir, bits->type, "ishftc", bits, count, size);
    }
    case INTRINSIC_ISHFT:
        bits = ir_is_integer(count, NULL) ? bits : share(self, bits);
        return choose(self, against_zero(self, IR_LESS, count),
                      shift(self, "shiftr", bits, ir_unary(self->ir, IR_NEGATE, count)),
                      shift(self, "shiftl", bits, count));
    default:
        return shift(self, intrinsic_name(term->intrinsic), bits, count);
    }
}

// Maps unsigned order onto signed order.
static IrExpr *unsigned_rank(Lowering *self, IrExpr *bits)
{
    const int64_t width = BITS_PER_BYTE * ir_type_bytes(bits->type);
    IrExpr *extended = binary(self, IR_AND, widen(self, bits), i64(self, (int64_t)(UINT64_MAX >> (64 - width))));
    return binary(self, IR_XOR, extended, i64(self, INT64_MIN));
}

static IrExpr *lower_pairwise(Lowering *self, const Term *term)
{
    IrExpr *i = number_argument(self, term, 0), *j = number_argument(self, term, 1);
    switch (term->intrinsic) {
    case INTRINSIC_IAND:
        return binary(self, IR_AND, i, j);
    case INTRINSIC_IOR:
        return binary(self, IR_OR, i, j);
    case INTRINSIC_IEOR:
        return binary(self, IR_XOR, i, j);
    case INTRINSIC_MERGE_BITS:
        return blend_bits(self, i, j, number_argument(self, term, 2));
    case INTRINSIC_DSHIFTL:
    case INTRINSIC_DSHIFTR: {
        IrExpr *count = count_argument(self, term, 2), *rest = subtract(self, width_of(self, i->type), count);
        const bool is_left = term->intrinsic == INTRINSIC_DSHIFTL;
        return binary(self, IR_OR, shift(self, "shiftl", i, is_left ? count : rest),
                      shift(self, "shiftr", j, is_left ? rest : count));
    }
    default: {
        const bool is_strict = term->intrinsic == INTRINSIC_BLT || term->intrinsic == INTRINSIC_BGT;
        const bool is_reversed = term->intrinsic == INTRINSIC_BGE || term->intrinsic == INTRINSIC_BGT;
        return binary(self, is_strict ? IR_LESS : IR_LESS_EQUAL, unsigned_rank(self, is_reversed ? j : i),
                      unsigned_rank(self, is_reversed ? i : j));
    }
    }
}

IrExpr *lower_bit_intrinsic(Lowering *self, const Term *term)
{
    switch (term->intrinsic) {
    case INTRINSIC_NOT:
        return negation(self, number_argument(self, term, 0));
    case INTRINSIC_MASKR:
        return low_bits(self, stored_type(self, term->type), count_argument(self, term, 0));
    case INTRINSIC_MASKL:
        return negation(self, shift(self, "shiftr", number(self, stored_type(self, term->type), -1),
                                    count_argument(self, term, 0)));
    case INTRINSIC_LEADZ:
    case INTRINSIC_TRAILZ:
    case INTRINSIC_POPCNT:
        return ir_math(self->ir, IR_I32, intrinsic_name(term->intrinsic), number_argument(self, term, 0), NULL, NULL);
    case INTRINSIC_POPPAR:
        return binary(self, IR_AND, ir_math(self->ir, IR_I32, "popcnt", number_argument(self, term, 0), NULL, NULL),
                      number(self, IR_I32, 1));
    case INTRINSIC_BTEST:
    case INTRINSIC_IBCLR:
    case INTRINSIC_IBSET:
    case INTRINSIC_IBITS:
    case INTRINSIC_ISHFT:
    case INTRINSIC_ISHFTC:
    case INTRINSIC_SHIFTA:
    case INTRINSIC_SHIFTL:
    case INTRINSIC_SHIFTR:
        return lower_positional(self, term);
    case INTRINSIC_IAND:
    case INTRINSIC_IOR:
    case INTRINSIC_IEOR:
    case INTRINSIC_MERGE_BITS:
    case INTRINSIC_DSHIFTL:
    case INTRINSIC_DSHIFTR:
    case INTRINSIC_BGE:
    case INTRINSIC_BGT:
    case INTRINSIC_BLE:
    case INTRINSIC_BLT:
        return lower_pairwise(self, term);
    default:
        return NULL;
    }
}

void lower_mvbits(Lowering *self, const Term *term)
{
    IrExpr *from = number_argument(self, term, 0), *from_position = count_argument(self, term, 1);
    IrExpr *count = count_argument(self, term, 2), *to_position = count_argument(self, term, 4);
    designator_note_change(self, argument_of(term, 3));
    const Value to = lower_value(self, argument_of(term, 3));
    if (!type_same(to.type, argument_of(term, 0)->type))
        refuse(self, "the arguments 'from' and 'to' of 'mvbits' must have the same kind");
    IrExpr *moved = shift(self, "shiftl", shift(self, "shiftr", from, from_position), to_position);
    IrExpr *mask = shift(self, "shiftl", low_bits(self, from->type, count), to_position);
    value_write(self, &to, blend_bits(self, moved, value_read(self, &to), mask));
}

static bool is_plain_number(const Term *term)
{
    return !term->rank && (term->type.category == TYPE_INTEGER || term->type.category == TYPE_REAL);
}

Value lower_transfer(Lowering *self, const Term *term)
{
    const Term *source = argument_of(term, 0);
    if (is_plain_number(term) && is_plain_number(source) && term->type.kind == source->type.kind) {
        IrExpr *bits = lower_number(self, source);
        const IrType type = stored_type(self, term->type);
        return value_computed(term->type, bits->type == type ? bits : ir_bitcast(self->ir, type, bits));
    }
    const Value from = operand_store(self, operand_prepare(self, source));
    IrExpr *available = multiply(self, value_count(self, &from), element_bytes(self, &from));
    const Value mold = {.type = term->type,
                        .length = term->type.category == TYPE_CHARACTER ? lower_value(self, argument_of(term, 1)).length
                                                                        : NULL};
    IrExpr *each = element_bytes(self, &mold);
    IrExpr *fitting = binary(self, IR_DIVIDE, offset_by(self, add(self, available, each), -1),
                             binary(self, IR_MAX, each, i64(self, 1)));
    IrExpr *count = at_least_zero(self, optional_argument(self, argument_of(term, 2), fitting));
    const Value to = value_temporary(self, term->type, mold.length, term->rank, &count);
    IrExpr *bytes = binary(self, IR_MIN, available, multiply(self, value_count(self, &to), each));
    IrExpr *address = value_address(self, &to), *origin = value_address(self, &from);
    ir_emit(&self->out, (IrStmt){.kind = IR_COPY, .address = address, .source = origin, .value = bytes});
    return to;
}
