// Transformational intrinsics of constant arguments.
#include "resolve/fold.h"
#include "resolve/intrinsic.h"

#include <string.h>
#include <strings.h>

enum { MAX_NUMBER_BYTES = 32, MAX_MATMUL_STEPS = 1 << 20 };

typedef struct Folding {
    const Term *call;
    const Term *const *arguments;
    unsigned char *bytes; // of the result
    int64_t count, element_bytes;
} Folding;

static unsigned char *element_at(const Folding *folding, int64_t index)
{
    return folding->bytes + index * folding->element_bytes;
}

static void put(const Folding *folding, int64_t index, const Term *source, int64_t from)
{
    memcpy(element_at(folding, index), constant_scalar(source, from).bytes, (size_t)folding->element_bytes);
}

// Whether an argument, if present, has elements that can be copied into the result.
static bool is_like_result(const Folding *folding, const Term *argument)
{
    return !argument ||
           (type_same(argument->type, folding->call->type) && type_bytes(argument->type) == folding->element_bytes);
}

// An array seen as lines along one dimension, or as one line.
typedef struct Lines {
    int64_t stride, length;
} Lines;

static Lines lines_of(const Term *array, int dimension)
{
    if (dimension < 0)
        return (Lines){1, extents_count(array->extents, array->rank)};
    return (Lines){extents_count(array->extents, dimension), array->extents[dimension]};
}

static int64_t line_element(Lines lines, int64_t line, int64_t position)
{
    return line % lines.stride + (line / lines.stride * lines.length + position) * lines.stride;
}

static bool fold_reshape(const Folding *folding)
{
    const Term *source = folding->arguments[0], *pad = folding->arguments[2], *order = folding->arguments[3];
    const int rank = folding->call->rank;
    const int64_t given = constant_count(source), padding = pad ? constant_count(pad) : 0;
    if ((given < folding->count && !padding) || !is_like_result(folding, pad) ||
        (order && constant_count(order) != rank))
        return false;
    Lines dimensions[MAX_RANK];
    unsigned seen = 0;
    for (int i = 0; i < rank; i++) {
        const int64_t dimension = order ? constant_integer(order, i) - 1 : i;
        if (dimension < 0 || dimension >= rank || (seen >> dimension & 1))
            return false;
        seen |= 1U << dimension;
        dimensions[i] = lines_of(folding->call, (int)dimension);
    }
    for (int64_t from = 0; from < folding->count; from++) {
        int64_t to = 0, rest = from;
        for (int i = 0; i < rank; rest /= dimensions[i++].length)
            to += rest % dimensions[i].length * dimensions[i].stride;
        put(folding, to, from < given ? source : pad, from < given ? from : (from - given) % padding);
    }
    return true;
}

static bool fold_transpose(const Folding *folding)
{
    const int64_t *extents = folding->call->extents;
    for (int64_t i = 0; i < folding->count; i++)
        put(folding, i, folding->arguments[0], i / extents[0] + i % extents[0] * extents[1]);
    return true;
}

static bool fold_spread(const Folding *folding)
{
    const Lines lines = lines_of(folding->call, intrinsic_dimension(folding->call));
    for (int64_t line = 0; line < constant_count(folding->arguments[0]); line++)
        for (int64_t i = 0; i < lines.length; i++)
            put(folding, line_element(lines, line, i), folding->arguments[0], line);
    return true;
}

static bool fold_pack(const Folding *folding)
{
    const Term *array = folding->arguments[0], *vector = folding->arguments[2];
    int64_t next = 0;
    for (int64_t i = 0; i < constant_count(array) && next < folding->count; i++)
        if (constant_logical(folding->arguments[1], i))
            put(folding, next++, array, i);
    if (!is_like_result(folding, vector))
        return false;
    for (; vector && next < folding->count; next++)
        put(folding, next, vector, next);
    return true;
}

static bool fold_unpack(const Folding *folding)
{
    const Term *vector = folding->arguments[0], *field = folding->arguments[2];
    for (int64_t i = 0, next = 0; i < folding->count; i++) {
        const bool is_set = constant_logical(folding->arguments[1], i);
        if (!is_like_result(folding, field) || (is_set && next == constant_count(vector)))
            return false;
        put(folding, i, is_set ? vector : field, is_set ? next++ : i);
    }
    return true;
}

static bool fold_shift(const Folding *folding)
{
    const Term *array = folding->arguments[0], *shift = folding->arguments[1];
    const Term *boundary = intrinsic_argument(folding->call, "boundary");
    const int dimension = intrinsic_dimension(folding->call);
    const Lines lines = lines_of(array, dimension < 0 ? 0 : dimension);
    const int64_t line_count = lines.length ? folding->count / lines.length : 0;
    if ((shift->rank && constant_count(shift) != line_count) || !is_like_result(folding, boundary) ||
        (boundary && boundary->rank && constant_count(boundary) != line_count))
        return false;
    for (int64_t line = 0; line < line_count; line++)
        for (int64_t i = 0; i < lines.length; i++) {
            const int64_t to = line_element(lines, line, i);
            Wide from = (Wide)i + constant_integer(shift, line);
            if (folding->call->intrinsic == INTRINSIC_CSHIFT)
                from = (from % lines.length + lines.length) % lines.length;
            if (from >= 0 && from < lines.length)
                put(folding, to, array, line_element(lines, line, (int64_t)from));
            else if (boundary)
                put(folding, to, boundary, line);
            else if (array->type.category == TYPE_CHARACTER)
                store_characters(element_at(folding, to), array->type, (Scalar){0});
        }
    return true;
}

static bool fold_copies(const Folding *folding)
{
    const Constant *source = &folding->arguments[0]->constant;
    const int64_t bytes = folding->count * folding->element_bytes;
    for (int64_t i = 0; i < bytes && (i < source->byte_count || folding->call->intrinsic == INTRINSIC_REPEAT); i++)
        folding->bytes[i] = source->bytes[i % source->byte_count];
    return true;
}

// ---- Reductions

static void combine(Operation operation, Type type, unsigned char *total, Scalar next)
{
    fold_operation(operation, (Scalar){type, total}, next, type, total);
}

// matmul and dot_product, in the order and with the roundings of a plain loop.
static bool fold_products(const Folding *folding)
{
    const Term *a = folding->arguments[0], *b = folding->arguments[1];
    const Type type = folding->call->type;
    const bool is_dot = folding->call->intrinsic == INTRINSIC_DOT_PRODUCT, is_logical = type.category == TYPE_LOGICAL;
    if (is_dot && (a->rank != 1 || b->rank != 1 || a->extents[0] != b->extents[0]))
        return false;
    const int64_t rows = a->rank == 2 ? a->extents[0] : 1, inner = b->extents[0];
    if (size_product(folding->count, inner) > MAX_MATMUL_STEPS)
        return false;
    for (int64_t i = 0; i < folding->count; i++)
        for (int64_t k = 0; k < inner; k++) {
            unsigned char product[MAX_NUMBER_BYTES];
            memcpy(product, constant_scalar(a, i % rows + k * rows).bytes, (size_t)folding->element_bytes);
            if (is_dot && type.category == TYPE_COMPLEX)
                fold_complex_function(INTRINSIC_CONJG, (Scalar){type, product}, type, product);
            combine(is_logical ? OPERATION_AND : OPERATION_MULTIPLY, type, product,
                    constant_scalar(b, k + i / rows * inner));
            combine(is_logical ? OPERATION_OR : OPERATION_ADD, type, element_at(folding, i), (Scalar){type, product});
        }
    return true;
}

static void accumulate(Intrinsic intrinsic, Type type, unsigned char *total, Scalar next)
{
    static const Operation operations[] = {
        [INTRINSIC_SUM] = OPERATION_ADD, [INTRINSIC_PRODUCT] = OPERATION_MULTIPLY, [INTRINSIC_ALL] = OPERATION_AND,
        [INTRINSIC_ANY] = OPERATION_OR,  [INTRINSIC_PARITY] = OPERATION_NEQV,      [INTRINSIC_COUNT] = OPERATION_ADD};
    static const Intrinsic functions[INTRINSIC_COUNT + 1] = {
        [INTRINSIC_IALL] = INTRINSIC_IAND, [INTRINSIC_IANY] = INTRINSIC_IOR, [INTRINSIC_IPARITY] = INTRINSIC_IEOR};
    if (functions[intrinsic])
        fold_elemental(functions[intrinsic], (Scalar[]){{type, total}, next}, 2, type, total);
    else
        combine(operations[intrinsic], type, total, next);
}

static bool fold_accumulation(const Folding *folding)
{
    const Term *call = folding->call, *array = folding->arguments[0];
    const Term *mask = intrinsic_argument(call, "mask") == array ? NULL : intrinsic_argument(call, "mask");
    const Intrinsic intrinsic = call->intrinsic;
    const Lines lines = lines_of(array, intrinsic_dimension(call));
    const signed char start =
        intrinsic == INTRINSIC_IALL ? -1 : intrinsic == INTRINSIC_PRODUCT || intrinsic == INTRINSIC_ALL;
    for (int64_t line = 0; line < folding->count; line++) {
        fold_conversion((Scalar){type_of(TYPE_INTEGER, 1), (const unsigned char *)&start}, call->type,
                        element_at(folding, line));
        for (int64_t i = 0; i < lines.length; i++) {
            const int64_t at = line_element(lines, line, i);
            if (!mask || constant_logical(mask, at))
                accumulate(intrinsic, call->type, element_at(folding, line), constant_scalar(array, at));
        }
    }
    return true;
}

// The position in a line of the element that a search ends on, or -1.
static int64_t search_line(const Term *call, Lines lines, int64_t line)
{
    const Term *array = call->arguments.items[0], *mask = intrinsic_argument(call, "mask");
    const Term *value = intrinsic_argument(call, "value"), *back = intrinsic_argument(call, "back");
    const bool is_maximum = call->intrinsic == INTRINSIC_MAXVAL || call->intrinsic == INTRINSIC_MAXLOC;
    int64_t found = -1;
    Scalar best = {0};
    for (int64_t i = 0; i < lines.length; i++) {
        const int64_t position = back && constant_logical(back, 0) ? lines.length - 1 - i : i;
        const int64_t at = line_element(lines, line, position);
        const Scalar next = constant_scalar(array, at);
        if (mask && !constant_logical(mask, at))
            continue;
        if (value && scalar_compare(OPERATION_EQUAL, next, constant_scalar(value, 0)))
            return position;
        if (!value && (found < 0 || scalar_compare(is_maximum ? OPERATION_GREATER : OPERATION_LESS, next, best) ||
                       (!scalar_compare(OPERATION_EQUAL, best, best) && scalar_compare(OPERATION_EQUAL, next, next)))) {
            found = position;
            best = next;
        }
    }
    return found;
}

static bool fold_extreme(const Folding *folding)
{
    const Lines lines = lines_of(folding->arguments[0], intrinsic_dimension(folding->call));
    for (int64_t line = 0; line < folding->count; line++) {
        const int64_t found = search_line(folding->call, lines, line);
        if (found < 0)
            return false;
        put(folding, line, folding->arguments[0], line_element(lines, line, found));
    }
    return true;
}

static bool fold_location(const Folding *folding)
{
    const Term *call = folding->call, *array = folding->arguments[0];
    const int dimension = intrinsic_dimension(call);
    const Lines lines = lines_of(array, dimension);
    int64_t rest = dimension < 0 ? search_line(call, lines, 0) : -1;
    for (int64_t i = 0; i < folding->count && (dimension >= 0 || rest >= 0); i++) {
        const int64_t position = dimension < 0 ? rest % array->extents[i] : search_line(call, lines, i);
        store_integer(element_at(folding, i), call->type.kind, position + 1);
        rest /= dimension < 0 ? array->extents[i] : 1;
    }
    return true;
}

// ---- Kinds

static int64_t optional_integer(const Term *argument, int64_t otherwise)
{
    return argument && !argument->rank ? constant_integer(argument, 0) : otherwise;
}

static int selected_real_kind(const Term *const *arguments)
{
    const int64_t precision = optional_integer(arguments[0], 0), range = optional_integer(arguments[1], 0);
    if (optional_integer(arguments[2], 2) != 2)
        return -5;
    const RealModel *model = real_models;
    while (model[1].kind && (model->precision < precision || model->range < range))
        model++;
    const int lacks = (model->precision < precision) + 2 * (model->range < range);
    return lacks ? -lacks : model->kind;
}

static int selected_int_kind(const Term *range)
{
    for (int kind = 1; kind <= 16; kind *= 2)
        if (integer_range(kind) >= optional_integer(range, 0))
            return kind;
    return -1;
}

static bool spells(const Term *string, const char *word)
{
    return !string->rank && scalar_trimmed_length(constant_scalar(string, 0)) == (int64_t)strlen(word) &&
           !strncasecmp((const char *)string->constant.bytes, word, strlen(word));
}

static bool fold_selected_kind(const Folding *folding)
{
    const Term *first = folding->arguments[0];
    int kind;
    if (folding->call->intrinsic == INTRINSIC_SELECTED_REAL_KIND)
        kind = selected_real_kind(folding->arguments);
    else if (folding->call->intrinsic == INTRINSIC_SELECTED_INT_KIND)
        kind = selected_int_kind(first);
    else
        kind = spells(first, "ascii") || spells(first, "default") ? 1 : spells(first, "iso_10646") ? 4 : -1;
    store_integer(folding->bytes, folding->call->type.kind, kind);
    return true;
}

static bool (*const folders[INTRINSIC_COUNT_OF])(const Folding *) = {
    [INTRINSIC_RESHAPE] = fold_reshape,
    [INTRINSIC_TRANSPOSE] = fold_transpose,
    [INTRINSIC_SPREAD] = fold_spread,
    [INTRINSIC_PACK] = fold_pack,
    [INTRINSIC_UNPACK] = fold_unpack,
    [INTRINSIC_CSHIFT] = fold_shift,
    [INTRINSIC_EOSHIFT] = fold_shift,
    [INTRINSIC_TRANSFER] = fold_copies,
    [INTRINSIC_TRIM] = fold_copies,
    [INTRINSIC_REPEAT] = fold_copies,
    [INTRINSIC_MATMUL] = fold_products,
    [INTRINSIC_DOT_PRODUCT] = fold_products,
    [INTRINSIC_SUM] = fold_accumulation,
    [INTRINSIC_PRODUCT] = fold_accumulation,
    [INTRINSIC_IALL] = fold_accumulation,
    [INTRINSIC_IANY] = fold_accumulation,
    [INTRINSIC_IPARITY] = fold_accumulation,
    [INTRINSIC_ALL] = fold_accumulation,
    [INTRINSIC_ANY] = fold_accumulation,
    [INTRINSIC_PARITY] = fold_accumulation,
    [INTRINSIC_COUNT] = fold_accumulation,
    [INTRINSIC_MAXVAL] = fold_extreme,
    [INTRINSIC_MINVAL] = fold_extreme,
    [INTRINSIC_MAXLOC] = fold_location,
    [INTRINSIC_MINLOC] = fold_location,
    [INTRINSIC_FINDLOC] = fold_location,
    [INTRINSIC_SELECTED_INT_KIND] = fold_selected_kind,
    [INTRINSIC_SELECTED_REAL_KIND] = fold_selected_kind,
    [INTRINSIC_SELECTED_CHAR_KIND] = fold_selected_kind,
};

const Term *fold_transformation(Resolver *resolver, const Term *call)
{
    Type type = call->type;
    if (call->intrinsic == INTRINSIC_TRIM && !call->arguments.items[0]->rank)
        type.length = scalar_trimmed_length(constant_scalar(call->arguments.items[0], 0));
    if (!folders[call->intrinsic] || !constant_fits(type, call->rank, call->extents))
        return NULL;
    Folding folding = {.call = call, .arguments = call->arguments.items, .element_bytes = type_bytes(type)};
    const Term *result = constant_new(resolver, type, call->rank, call->extents, call->where, &folding.bytes);
    folding.count = constant_count(result);
    return folders[call->intrinsic](&folding) ? result : NULL;
}
