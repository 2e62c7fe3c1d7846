// Intrinsic operators and conversions.
#include "resolve/fold.h"

typedef enum OperatorFamily { ARITHMETIC, CONCATENATION, EQUALITY, ORDERING, LOGIC } OperatorFamily;

static const struct {
    Operation operation;
    OperatorFamily family;
} operators[] = {
    [OP_ADD] = {OPERATION_ADD, ARITHMETIC},
    [OP_SUBTRACT] = {OPERATION_SUBTRACT, ARITHMETIC},
    [OP_MULTIPLY] = {OPERATION_MULTIPLY, ARITHMETIC},
    [OP_DIVIDE] = {OPERATION_DIVIDE, ARITHMETIC},
    [OP_POWER] = {OPERATION_POWER, ARITHMETIC},
    [OP_CONCAT] = {OPERATION_CONCATENATE, CONCATENATION},
    [OP_EQ] = {OPERATION_EQUAL, EQUALITY},
    [OP_NE] = {OPERATION_NOT_EQUAL, EQUALITY},
    [OP_LT] = {OPERATION_LESS, ORDERING},
    [OP_LE] = {OPERATION_LESS_EQUAL, ORDERING},
    [OP_GT] = {OPERATION_GREATER, ORDERING},
    [OP_GE] = {OPERATION_GREATER_EQUAL, ORDERING},
    [OP_NOT] = {OPERATION_NOT, LOGIC},
    [OP_AND] = {OPERATION_AND, LOGIC},
    [OP_OR] = {OPERATION_OR, LOGIC},
    [OP_EQV] = {OPERATION_EQV, LOGIC},
    [OP_NEQV] = {OPERATION_NEQV, LOGIC},
};

// gfortran also converts between integers and logicals.
static bool converts(Type from, Type to)
{
    if (from.category == TYPE_LOGICAL || to.category == TYPE_LOGICAL)
        return (from.category == TYPE_LOGICAL || from.category == TYPE_INTEGER) &&
               (to.category == TYPE_LOGICAL || to.category == TYPE_INTEGER);
    return (type_is_numeric(from) || from.category == TYPE_BOZ) && type_is_numeric(to);
}

static Term *wrap(Resolver *resolver, TermKind kind, Type type, const Term *operand)
{
    Term *term = term_new(resolver, kind, type, operand->where);
    term->left = operand;
    term_conform(resolver, term, operand);
    return term;
}

const Term *term_convert(Resolver *resolver, const Term *term, Type type)
{
    if (!converts(term->type, type) || type_same(term->type, type))
        return term;
    return fold(resolver, wrap(resolver, TERM_CONVERT, type_of(type.category, type.kind), term));
}

const Term *term_parenthesise(Resolver *resolver, const Term *term)
{
    if (!term_is_constant(term))
        return wrap(resolver, TERM_PARENTHESES, term->type, term);
    Term *value = term_copy(resolver, term);
    value->constant.symbol = NULL;
    return value;
}

bool operator_applies(Operator op, const Term *left, const Term *right)
{
    if (op == OP_NONE || op == OP_DEFINED || (left && left->rank && right->rank && left->rank != right->rank))
        return false;
    const Type a = left ? left->type : right->type, b = right->type;
    const bool are_numbers = type_is_numeric(a) && type_is_numeric(b);
    const bool are_strings = a.category == TYPE_CHARACTER && type_same(a, b);
    switch (operators[op].family) {
    case ARITHMETIC:
        return are_numbers;
    case CONCATENATION:
        return are_strings;
    case EQUALITY:
        return are_numbers || are_strings;
    case ORDERING:
        return are_strings || (are_numbers && a.category != TYPE_COMPLEX && b.category != TYPE_COMPLEX);
    default:
        return a.category == TYPE_LOGICAL && b.category == TYPE_LOGICAL;
    }
}

static const Term *operate_unary(Resolver *resolver, Operator op, const Term *operand, Location where)
{
    if (op == OP_ADD)
        return term_parenthesise(resolver, operand);
    Term *term = wrap(resolver, TERM_UNARY, operand->type, operand);
    term->where = where;
    term->operation = op == OP_NOT ? OPERATION_NOT : OPERATION_NEGATE;
    return fold(resolver, term);
}

const Term *term_operate(Resolver *resolver, Operator op, const Term *left, const Term *right, Location where)
{
    if (!operator_applies(op, left, right))
        resolve_fail(resolver, where, "the operator %s does not apply to these operands", operator_spelling(op));
    if (!left)
        return operate_unary(resolver, op, right, where);

    const OperatorFamily family = operators[op].family;
    const Type common = type_common(left->type, right->type);
    const bool keeps_exponent =
        op == OP_POWER && right->type.category == TYPE_INTEGER && common.category != TYPE_INTEGER;
    Term *term = term_new(resolver, TERM_BINARY, common, where);
    term->operation = operators[op].operation;
    term->left = term_convert(resolver, left, common);
    term->right = keeps_exponent ? right : term_convert(resolver, right, common);
    if (family == EQUALITY || family == ORDERING)
        term->type = resolver_default_type(resolver, TYPE_LOGICAL);
    if (family == CONCATENATION && left->type.length != UNKNOWN_LENGTH && right->type.length != UNKNOWN_LENGTH)
        term->type.length = size_product(1, left->type.length + right->type.length);
    term_conform(resolver, term, left);
    term_conform(resolver, term, right);
    return fold(resolver, term);
}
