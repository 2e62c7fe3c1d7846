// The type and shape of an intrinsic's result.
#include "resolve/intrinsic.h"
#include "resolve/names.h"

static _Noreturn void fail_on_shape(Resolver *resolver, const Term *call)
{
    resolve_fail(resolver, call->where, "the ranks or shapes of these arguments do not suit '%s'",
                 intrinsic_name(call->intrinsic));
}

static int64_t string_result_length(const Term *call)
{
    const Term *const *arguments = call->arguments.items;
    int64_t length = arguments[0]->type.length, copies;
    if (call->intrinsic == INTRINSIC_TRIM)
        return UNKNOWN_LENGTH;
    if (call->intrinsic == INTRINSIC_REPEAT)
        return length >= 0 && term_integer_value(arguments[1], &copies) && copies >= 0 ? size_product(length, copies)
                                                                                       : UNKNOWN_LENGTH;
    if (call->intrinsic == INTRINSIC_MAX || call->intrinsic == INTRINSIC_MIN)
        VEC_EACH (argument, &call->arguments)
            if (length != UNKNOWN_LENGTH && ((*argument)->type.length > length || (*argument)->type.length < 0))
                length = (*argument)->type.length;
    return length;
}

static Type own_type(Resolver *resolver, const Term *call, Type first)
{
    switch (call->intrinsic) {
    case INTRINSIC_REAL:
        return first.category == TYPE_COMPLEX ? type_of(TYPE_REAL, first.kind)
                                              : resolver_default_type(resolver, TYPE_REAL);
    case INTRINSIC_DBLE:
    case INTRINSIC_DPROD:
        return type_of(TYPE_REAL, resolver->options.double_kind);
    case INTRINSIC_CMPLX:
        return resolver_default_type(resolver, TYPE_COMPLEX);
    case INTRINSIC_NEW_LINE:
        return type_of_character(first.kind, 1);
    case INTRINSIC_TRIM:
    case INTRINSIC_REPEAT:
        return type_of_character(first.kind, string_result_length(call));
    case INTRINSIC_SIZEOF:
    case INTRINSIC_LOC:
        return type_of(TYPE_INTEGER, 8);
    case INTRINSIC_C_LOC:
    case INTRINSIC_C_FUNLOC:
        return builtin_symbol(resolver, name_of("iso_c_binding"),
                              name_of(call->intrinsic == INTRINSIC_C_LOC ? "c_ptr" : "c_funptr"))
            ->type;
    default:
        return first;
    }
}

static Type result_type(Resolver *resolver, const Term *call)
{
    const Term *argument = call->arguments.count ? call->arguments.items[0] : NULL;
    Type first = argument ? argument->type : type_of(TYPE_NONE, 0);
    switch (intrinsic_rows[call->intrinsic].type) {
    case RESULT_FIRST:
        if (first.category == TYPE_CHARACTER)
            first.length = string_result_length(call);
        return first;
    case RESULT_SECOND:
        return call->arguments.items[1]->type;
    case RESULT_PART:
        return first.category == TYPE_COMPLEX ? type_of(TYPE_REAL, first.kind) : first;
    case RESULT_INTEGER:
        return resolver_default_type(resolver, TYPE_INTEGER);
    case RESULT_LOGICAL:
        return resolver_default_type(resolver, TYPE_LOGICAL);
    case RESULT_CHARACTER:
        return resolver_default_type(resolver, TYPE_CHARACTER);
    case RESULT_OWN:
        return own_type(resolver, call, first);
    default:
        return type_of(TYPE_NONE, 0);
    }
}

// A shape being put together; a negative extent is unknown.
typedef struct Outline {
    int rank;
    int64_t extents[2 * MAX_RANK];
} Outline;

static void outline_add(Outline *outline, int64_t extent)
{
    outline->extents[outline->rank++] = extent;
}

static int64_t extent_of(const Term *array, int dimension)
{
    return array->extents ? array->extents[dimension] : -1;
}

static int64_t count_given(const Term *count)
{
    int64_t value;
    return term_integer_value(count, &value) ? trip_count(1, value, 1) : -1;
}

static Outline outline_of(const Term *array)
{
    Outline outline = {0};
    for (int i = 0; i < array->rank; i++)
        outline_add(&outline, extent_of(array, i));
    return outline;
}

static Outline outline_of_vector(int64_t extent)
{
    return (Outline){1, {extent}};
}

// With `dimension` left out, or with `extent` put in there.
static Outline outline_changed(const Term *array, int dimension, bool inserts, int64_t extent)
{
    Outline outline = {0};
    const int rank = array->rank + (inserts ? 1 : -1);
    for (int i = 0; i < rank; i++) {
        const int from = i < dimension ? i : inserts ? i - 1 : i + 1;
        outline_add(&outline, dimension < 0 ? -1 : inserts && i == dimension ? extent : extent_of(array, from));
    }
    return outline;
}

static Outline matmul_outline(Resolver *resolver, const Term *call)
{
    const Term *a = call->arguments.items[0], *b = call->arguments.items[1];
    if (a->rank < 1 || a->rank > 2 || b->rank < 1 || b->rank > 2 || a->rank + b->rank == 2 ||
        (a->extents && b->extents && a->extents[a->rank - 1] != b->extents[0]))
        fail_on_shape(resolver, call);
    Outline outline = {0};
    if (a->rank == 2)
        outline_add(&outline, extent_of(a, 0));
    if (b->rank == 2)
        outline_add(&outline, extent_of(b, 1));
    return outline;
}

static Outline reshape_outline(Resolver *resolver, const Term *call)
{
    const Term *shape = call->arguments.items[1];
    if (shape->rank != 1 || extent_of(shape, 0) < 1 || extent_of(shape, 0) > MAX_RANK)
        fail_on_shape(resolver, call);
    Outline outline = {0};
    for (int i = 0; i < shape->extents[0]; i++)
        outline_add(&outline, term_is_constant(shape) ? constant_integer(shape, i) : -1);
    return outline;
}

static int64_t pack_extent(const Term *array, const Term *mask, const Term *vector)
{
    if (vector)
        return vector->rank == 1 ? extent_of(vector, 0) : -1;
    if (!term_is_constant(mask) || (!mask->rank && !array->extents))
        return -1;
    if (!mask->rank)
        return constant_logical(mask, 0) ? extents_count(array->extents, array->rank) : 0;
    int64_t count = 0;
    for (int64_t i = 0; i < constant_count(mask); i++)
        count += constant_logical(mask, i);
    return count;
}

static Outline transfer_outline(const Term *source, const Term *mold, const Term *size)
{
    if (size || !mold->rank)
        return size ? outline_of_vector(count_given(size)) : (Outline){0};
    const int64_t from = type_bytes(source->type), to = type_bytes(mold->type);
    if (from < 0 || to <= 0 || source->type.is_class || (source->rank && !source->extents))
        return outline_of_vector(-1);
    return outline_of_vector(size_aligned(size_product(from, extents_count(source->extents, source->rank)), to) / to);
}

static Outline own_outline(Resolver *resolver, const Term *call)
{
    const Term *const *arguments = call->arguments.items;
    switch (call->intrinsic) {
    case INTRINSIC_MATMUL:
        return matmul_outline(resolver, call);
    case INTRINSIC_TRANSPOSE:
        if (arguments[0]->rank != 2)
            fail_on_shape(resolver, call);
        return (Outline){2, {extent_of(arguments[0], 1), extent_of(arguments[0], 0)}};
    case INTRINSIC_RESHAPE:
        return reshape_outline(resolver, call);
    case INTRINSIC_SPREAD:
        return outline_changed(arguments[0], intrinsic_dimension(call), true, count_given(arguments[2]));
    case INTRINSIC_PACK:
        return outline_of_vector(pack_extent(arguments[0], arguments[1], arguments[2]));
    case INTRINSIC_UNPACK:
        return outline_of(arguments[1]);
    case INTRINSIC_TRANSFER:
        return transfer_outline(arguments[0], arguments[1], arguments[2]);
    default:
        return arguments[0] ? outline_of(arguments[0]) : (Outline){0};
    }
}

static Outline result_outline(Resolver *resolver, const Term *call)
{
    const ResultRank rule = intrinsic_rows[call->intrinsic].rank;
    const Term *array = call->arguments.items[0];
    const bool has_dim = intrinsic_argument(call, "dim") != NULL;
    if (rule != RANK_OWN && rule != RANK_BOUNDS && array->rank < 1)
        fail_on_shape(resolver, call);
    switch (rule) {
    case RANK_REDUCED:
        return has_dim ? outline_changed(array, intrinsic_dimension(call), false, 0) : (Outline){0};
    case RANK_LOCATION:
        return has_dim ? outline_changed(array, intrinsic_dimension(call), false, 0) : outline_of_vector(array->rank);
    case RANK_BOUNDS:
        return has_dim ? (Outline){0} : outline_of_vector(array->rank);
    case RANK_KEPT:
        return outline_of(array);
    default:
        return own_outline(resolver, call);
    }
}

static void check_dimension_and_mask(Resolver *resolver, const Term *call)
{
    const Term *dim = intrinsic_argument(call, "dim"), *mask = intrinsic_argument(call, "mask");
    const int rank = dim ? call->arguments.items[0]->rank + (call->intrinsic == INTRINSIC_SPREAD) : 0;
    int64_t value;
    if (dim && (dim->rank || (term_integer_value(dim, &value) && (value < 1 || (rank >= 0 && value > rank)))))
        fail_on_shape(resolver, call);
    if (mask) {
        Term shape = *mask;
        term_conform(resolver, &shape, call->arguments.items[call->intrinsic == INTRINSIC_UNPACK ? 2 : 0]);
    }
}

void intrinsic_set_result(Resolver *resolver, Term *call)
{
    call->type = result_type(resolver, call);
    const Term *kind = intrinsic_argument(call, "kind");
    if (kind) {
        int64_t value;
        if (!term_integer_value(kind, &value))
            resolve_fail(resolver, kind->where, "a kind must be a constant");
        call->type.kind = (int)value;
        type_check_kind(resolver, call->type, kind->where);
    }
    check_dimension_and_mask(resolver, call);
    const ResultRank rule = intrinsic_rows[call->intrinsic].rank;
    if (rule == RANK_EACH)
        VEC_EACH (argument, &call->arguments)
            term_conform(resolver, call, *argument);
    if (rule == RANK_EACH || rule == RANK_SCALAR)
        return;

    const Outline outline = result_outline(resolver, call);
    if (outline.rank > MAX_RANK)
        fail_on_shape(resolver, call);
    call->rank = outline.rank;
    bool is_known = outline.rank > 0;
    for (int i = 0; i < outline.rank; i++)
        is_known &= outline.extents[i] >= 0;
    if (is_known)
        call->extents = arena_copy(resolver->arena, outline.extents, sizeof(int64_t) * (size_t)outline.rank);
}
