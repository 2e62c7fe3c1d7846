// Folding element by element; conversions and operators.
#include "resolve/fold.h"

#include "resolve/intrinsic.h"

#include <string.h>

bool fold_conversion(Scalar operand, Type type, unsigned char *result)
{
    const TypeCategory from = operand.type.category;
    if (from == TYPE_BOZ) {
        memcpy(result, operand.bytes, (size_t)type.kind);
        return true;
    }
    if (type.category == TYPE_LOGICAL ||
        (type.category == TYPE_INTEGER && (from == TYPE_INTEGER || from == TYPE_LOGICAL))) {
        const Wide value = scalar_integer(operand);
        store_integer(result, type.kind, type.category == TYPE_LOGICAL ? value != 0 : value);
        return true;
    }
    REAL(real);
    REAL(imaginary);
    scalar_real(real, operand);
    scalar_imaginary(imaginary, operand);
    Wide integer;
    if (type.category == TYPE_COMPLEX)
        store_complex(result, type.kind, real, imaginary);
    else if (type.category == TYPE_REAL)
        store_real(result, type.kind, real);
    else if (real_to_integer(real, type.kind, &integer))
        store_integer(result, type.kind, integer);
    else
        return false;
    return true;
}

enum { UNORDERED = 2 };

static int order_of(Scalar left, Scalar right)
{
    if (left.type.category == TYPE_CHARACTER) {
        for (int64_t i = 0; i < left.type.length || i < right.type.length; i++)
            if (scalar_character(left, i) != scalar_character(right, i))
                return scalar_character(left, i) < scalar_character(right, i) ? -1 : 1;
        return 0;
    }
    if (left.type.category == TYPE_INTEGER || left.type.category == TYPE_LOGICAL)
        return (scalar_integer(left) > scalar_integer(right)) - (scalar_integer(left) < scalar_integer(right));
    REAL(a);
    REAL(b);
    scalar_imaginary(a, left);
    scalar_imaginary(b, right);
    if (!mpfr_equal_p(a, b))
        return UNORDERED;
    scalar_real(a, left);
    scalar_real(b, right);
    return mpfr_equal_p(a, b) ? 0 : mpfr_less_p(a, b) ? -1 : mpfr_greater_p(a, b) ? 1 : UNORDERED;
}

bool scalar_compare(Operation operation, Scalar left, Scalar right)
{
    const int order = order_of(left, right);
    switch (operation) {
    case OPERATION_EQUAL:
        return order == 0;
    case OPERATION_NOT_EQUAL:
        return order != 0;
    case OPERATION_LESS:
        return order == -1;
    case OPERATION_LESS_EQUAL:
        return order <= 0;
    case OPERATION_GREATER:
        return order == 1;
    default:
        return order == 0 || order == 1;
    }
}

static bool logical_operation(Operation operation, Scalar left, Scalar right)
{
    if (operation >= OPERATION_EQUAL && operation <= OPERATION_GREATER_EQUAL)
        return scalar_compare(operation, left, right);
    const bool a = scalar_integer(left), b = scalar_integer(right);
    switch (operation) {
    case OPERATION_NOT:
        return !a;
    case OPERATION_AND:
        return a && b;
    case OPERATION_OR:
        return a || b;
    default:
        return (a == b) == (operation == OPERATION_EQV);
    }
}

static WideBits integer_power(Wide base, Wide exponent)
{
    if (exponent < 0 && base != 1 && base != -1)
        return 0;
    WideBits result = 1, square = (WideBits)base;
    for (WideBits rest = (WideBits)exponent; rest; rest >>= 1, square *= square)
        result *= rest & 1 ? square : 1;
    return result;
}

// Overflow wraps around.
static bool integer_operation(Operation operation, Wide a, Wide b, int kind, unsigned char *result)
{
    WideBits value;
    if ((operation == OPERATION_DIVIDE && !b) || (operation == OPERATION_POWER && !a && b < 0))
        return false;
    if (operation == OPERATION_NEGATE || (operation == OPERATION_DIVIDE && b == -1))
        value = -(WideBits)a;
    else if (operation == OPERATION_ADD)
        value = (WideBits)a + (WideBits)b;
    else if (operation == OPERATION_SUBTRACT)
        value = (WideBits)a - (WideBits)b;
    else if (operation == OPERATION_MULTIPLY)
        value = (WideBits)a * (WideBits)b;
    else
        value = operation == OPERATION_DIVIDE ? (WideBits)(a / b) : integer_power(a, b);
    store_integer(result, kind, (Wide)value);
    return true;
}

static void real_operation(Operation operation, mpfr_ptr a, mpfr_srcptr b)
{
    static int (*const functions[])(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t) = {
        [OPERATION_ADD] = mpfr_add,    [OPERATION_SUBTRACT] = mpfr_sub, [OPERATION_MULTIPLY] = mpfr_mul,
        [OPERATION_DIVIDE] = mpfr_div, [OPERATION_POWER] = mpfr_pow,
    };
    if (operation == OPERATION_NEGATE)
        mpfr_neg(a, a, MPFR_RNDN);
    else
        functions[operation](a, a, b, MPFR_RNDN);
}

bool fold_operation(Operation operation, Scalar left, Scalar right, Type type, unsigned char *result)
{
    if (type.category == TYPE_LOGICAL) {
        store_integer(result, type.kind, logical_operation(operation, left, right));
    } else if (type.category == TYPE_CHARACTER) {
        store_characters(result, left.type, left);
        store_characters(result + type_bytes(left.type), right.type, right);
    } else if (type.category == TYPE_INTEGER) {
        return integer_operation(operation, scalar_integer(left), scalar_integer(right), type.kind, result);
    } else if (type.category == TYPE_COMPLEX) {
        return fold_complex_operation(operation, left, right, result);
    } else {
        REAL(a);
        REAL(b);
        scalar_real(a, left);
        scalar_real(b, right);
        real_operation(operation, a, b);
        store_real(result, type.kind, a);
    }
    return true;
}

static bool fold_element(const Term *term, const Scalar *operands, size_t count, unsigned char *result)
{
    if (term->kind == TERM_CONVERT)
        return fold_conversion(operands[0], term->type, result);
    if (term->kind == TERM_INTRINSIC)
        return fold_elemental(term->intrinsic, operands, count, term->type, result);
    return fold_operation(term->operation, operands[0], operands[count - 1], term->type, result);
}

static const Term *fold_each(Resolver *resolver, const Term *term, const Term *const *operands, size_t count)
{
    unsigned char *bytes;
    const Term *result = constant_new(resolver, term->type, term->rank, term->extents, term->where, &bytes);
    Scalar *scalars = ARENA_ARRAY(resolver->arena, Scalar, count);
    const int64_t elements = constant_count(result), element_bytes = type_bytes(term->type);
    for (int64_t element = 0; element < elements; element++) {
        for (size_t i = 0; i < count; i++)
            if (operands[i])
                scalars[i] = constant_scalar(operands[i], element);
        if (!fold_element(term, scalars, count, bytes + element * element_bytes))
            return NULL;
    }
    return result;
}

static const Term *fold_constants(Resolver *resolver, const Term *term)
{
    const Term *sides[] = {term->left, term->right};
    const bool is_call = term->kind == TERM_INTRINSIC;
    const Term *const *operands = is_call ? term->arguments.items : sides;
    const size_t count = is_call ? term->arguments.count : term->right ? 2 : 1;
    for (size_t i = 0; i < count; i++)
        if (operands[i] && !term_is_constant(operands[i]))
            return NULL;
    if (is_call && !intrinsic_is_elemental(term->intrinsic))
        return fold_transformation(resolver, term);
    return constant_fits(term->type, term->rank, term->extents) ? fold_each(resolver, term, operands, count) : NULL;
}

const Term *fold(Resolver *resolver, const Term *term)
{
    const Term *result = term->kind == TERM_INTRINSIC ? fold_inquiry(resolver, term) : NULL;
    if (!result && term->type.category != TYPE_NONE)
        result = fold_constants(resolver, term);
    return result ? result : term;
}
