// Intrinsics whose value follows from the type or shape of an argument, which need not be a constant.
#include "resolve/fold.h"
#include "resolve/intrinsic.h"

#include <math.h>

// These return a negative number if it is not known.
static int64_t known_extent(const Term *array, int dimension)
{
    if (array->extents)
        return array->extents[dimension];
    const Symbol *symbol = term_whole_symbol(array);
    int64_t lower, upper;
    const bool is_known = symbol && symbol->bounds && term_integer_value(symbol->bounds[dimension].lower, &lower) &&
                          term_integer_value(symbol->bounds[dimension].upper, &upper);
    return is_known ? trip_count(lower, upper, 1) : -1;
}

static int64_t known_size(const Term *array)
{
    return array->rank && !array->extents ? -1 : extents_count(array->extents, array->rank);
}

static int64_t known_bytes(Type type, int64_t count)
{
    return type.is_class || type_bytes(type) < 0 || count < 0 ? -1 : size_product(type_bytes(type), count);
}

static bool known_bound(Intrinsic intrinsic, const Term *array, int dimension, int64_t *bound)
{
    const Symbol *symbol = term_whole_symbol(array);
    const int64_t extent = known_extent(array, dimension);
    int64_t lower = 1;
    if (intrinsic != INTRINSIC_SHAPE && symbol && extent &&
        !(symbol->bounds && term_integer_value(symbol->bounds[dimension].lower, &lower)))
        return false;
    if (__builtin_add_overflow(lower, intrinsic == INTRINSIC_LBOUND ? 0 : extent - 1, bound))
        return false;
    // The lower bound of an empty dimension is 1.
    return extent >= 0 || (intrinsic == INTRINSIC_LBOUND && lower == 1);
}

static const Term *fold_bounds(Resolver *resolver, const Term *call)
{
    const Term *array = call->arguments.items[0];
    const int first = call->rank ? 0 : intrinsic_dimension(call);
    if (array->rank == ASSUMED_RANK || first < 0)
        return NULL;
    unsigned char *bytes;
    const Term *result = constant_new(resolver, call->type, call->rank, call->extents, call->where, &bytes);
    for (int i = 0; i < constant_count(result); i++) {
        int64_t bound;
        if (!known_bound(call->intrinsic, array, first + i, &bound))
            return NULL;
        store_integer(bytes + i * call->type.kind, call->type.kind, bound);
    }
    return result;
}

static int64_t known_count(const Term *call, const Term *argument)
{
    const Type type = argument->type;
    const RealModel *model = type.category == TYPE_INTEGER ? NULL : real_model(type.kind);
    switch (call->intrinsic) {
    case INTRINSIC_KIND:
        return type.kind;
    case INTRINSIC_BIT_SIZE:
        return 8 * type.kind;
    case INTRINSIC_DIGITS:
        return model ? model->digits : 8 * type.kind - 1;
    case INTRINSIC_MAXEXPONENT:
        return model->max_exponent;
    case INTRINSIC_PRECISION:
        return model->precision;
    case INTRINSIC_RADIX:
        return 2;
    case INTRINSIC_RANGE:
        return model ? model->range : integer_range(type.kind);
    case INTRINSIC_LEN:
        return type.length;
    case INTRINSIC_RANK:
        return argument->rank;
    case INTRINSIC_STORAGE_SIZE:
        return known_bytes(type, 8);
    case INTRINSIC_SIZEOF:
        return known_bytes(type, known_size(argument));
    case INTRINSIC_SIZE:
        if (!call->arguments.items[1])
            return known_size(argument);
        return intrinsic_dimension(call) < 0 || argument->rank < 0 ? -1
                                                                   : known_extent(argument, intrinsic_dimension(call));
    default:
        return -1;
    }
}

static const Term *constant_of_real(Resolver *resolver, const Term *call, mpfr_srcptr value)
{
    unsigned char *bytes;
    const Term *result = constant_new(resolver, call->type, 0, NULL, call->where, &bytes);
    store_real(bytes, call->type.kind, value);
    return result;
}

static const Term *fold_limit(Resolver *resolver, const Term *call)
{
    if (call->type.category == TYPE_INTEGER) {
        unsigned char *bytes;
        const Term *result = constant_new(resolver, call->type, 0, NULL, call->where, &bytes);
        store_integer(bytes, call->type.kind, integer_huge(call->type.kind));
        return result;
    }
    const RealModel *model = real_model(call->type.kind);
    MPFR_DECL_INIT(value, model->digits);
    const int exponent = call->intrinsic == INTRINSIC_HUGE   ? model->max_exponent
                         : call->intrinsic == INTRINSIC_TINY ? real_min_exponent(model) - 1
                                                             : 1 - model->digits;
    mpfr_set_ui_2exp(value, 1, exponent, MPFR_RNDN);
    if (call->intrinsic == INTRINSIC_HUGE)
        mpfr_nextbelow(value);
    return constant_of_real(resolver, call, value);
}

static const Term *fold_ieee_value(Resolver *resolver, const Term *call)
{
    // By gfortran's numbers for the classes. Those that name no single value are left out.
    static const struct {
        int class;
        double value;
    } values[] = {{1, NAN}, {2, NAN}, {3, -INFINITY}, {6, -0.0}, {7, 0.0}, {10, INFINITY}};
    const Term *class = call->arguments.items[1];
    if (call->rank || !term_is_constant(class) || class->constant.byte_count != 4)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (values[i].class == constant_integer(class, 0)) {
            REAL(value);
            mpfr_set_d(value, values[i].value, MPFR_RNDN);
            return constant_of_real(resolver, call, value);
        }
    return NULL;
}

const Term *fold_inquiry(Resolver *resolver, const Term *call)
{
    if (call->intrinsic == INTRINSIC_IEEE_VALUE)
        return fold_ieee_value(resolver, call);
    if (intrinsic_rows[call->intrinsic].class != CLASS_INQUIRY)
        return NULL;
    const Term *argument = call->arguments.items[0];
    switch (call->intrinsic) {
    case INTRINSIC_SHAPE:
    case INTRINSIC_LBOUND:
    case INTRINSIC_UBOUND:
        return fold_bounds(resolver, call);
    case INTRINSIC_EPSILON:
    case INTRINSIC_HUGE:
    case INTRINSIC_TINY:
        return fold_limit(resolver, call);
    case INTRINSIC_MINEXPONENT:
        return constant_of_integer(resolver, call->type, real_min_exponent(real_model(argument->type.kind)),
                                   call->where);
    case INTRINSIC_NEW_LINE:
        return constant_of_string(resolver, call->type.kind, "\n", 1, call->where);
    default: {
        const int64_t count = known_count(call, argument);
        return count < 0 ? NULL : constant_of_integer(resolver, call->type, count, call->where);
    }
    }
}
