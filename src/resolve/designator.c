// Variables and their parts.
#include "resolve/build.h"

#include <string.h>

bool term_designates_target(const Term *term)
{
    if (term->kind != TERM_DESIGNATOR)
        return false;
    bool is_target = term->designator.symbol->is_target || term->designator.symbol->is_pointer;
    VEC_EACH (ref, &term->designator.refs)
        is_target |= ref->kind == REF_COMPONENT && ref->component->is_pointer;
    return is_target;
}

Symbol *designator_last_symbol(const Term *designator)
{
    for (size_t i = designator->designator.refs.count; i-- > 0;)
        if (designator->designator.refs.items[i].kind == REF_COMPONENT)
            return designator->designator.refs.items[i].component;
    return designator->designator.symbol;
}

static bool ends_in_name(const Term *term)
{
    return !term->designator.refs.count || VEC_LAST(&term->designator.refs).kind == REF_COMPONENT;
}

Symbol *term_whole_symbol(const Term *term)
{
    if (term->kind == TERM_CONSTANT)
        return term->constant.symbol;
    if ((term->kind != TERM_DESIGNATOR && term->kind != TERM_PROCEDURE) || !ends_in_name(term))
        return NULL;
    Symbol *symbol = designator_last_symbol(term);
    return symbol->rank == term->rank || symbol->kind == SYMBOL_PROCEDURE ? symbol : NULL;
}

Term *designator_new(Resolver *resolver, Symbol *symbol, Name spelling, Location where)
{
    Term *term = term_new(resolver, TERM_DESIGNATOR, symbol->type, where);
    term->designator = (Designator){.symbol = symbol, .spelling = spelling};
    return term;
}

static Symbol *name_constant(Resolver *resolver, const Term *constant)
{
    Symbol *symbol = symbol_new(resolver, name_of("constant"), SYMBOL_CONSTANT, constant->where);
    Bounds *bounds = ARENA_ARRAY(resolver->arena, Bounds, constant->rank);
    const Type index = type_of(TYPE_INTEGER, 8);
    for (int i = 0; i < constant->rank; i++)
        bounds[i] = (Bounds){constant_of_integer(resolver, index, 1, constant->where),
                             constant_of_integer(resolver, index, constant->extents[i], constant->where)};
    symbol->type = constant->type;
    symbol_set_shape(symbol, constant->rank ? SHAPE_EXPLICIT : SHAPE_SCALAR, constant->rank, bounds);
    if (symbol->type.category == TYPE_CHARACTER)
        symbol_set_length(symbol, constant_of_integer(resolver, index, symbol->type.length, constant->where));
    symbol->source->value = constant;
    return symbol;
}

Term *designator_of_constant(Resolver *resolver, const Term *constant)
{
    Symbol *symbol = name_constant(resolver, constant);
    return designator_new(resolver, symbol, symbol->name, constant->where);
}

static void add_ref(Resolver *resolver, Term *term, Ref ref)
{
    VEC_PUSH(resolver->arena, &term->designator.refs, ref);
}

void designator_add_component(Resolver *resolver, Term *term, Name name)
{
    if (term->type.category == TYPE_COMPLEX && (!strcmp(name, "re") || !strcmp(name, "im"))) {
        add_ref(resolver, term, (Ref){.kind = *name == 'r' ? REF_REAL_PART : REF_IMAGINARY_PART});
        term->type = type_of(TYPE_REAL, term->type.kind);
        return;
    }
    if (!derived_has_component(term->type.derived, name))
        resolve_fail(resolver, term->where, "%s has no component '%s'", type_spelling(resolver->arena, term->type),
                     name);
    for (Symbol *own = NULL; !own;) {
        own = derived_own_component(term->type.derived, name);
        Symbol *component = own ? symbol_complete(own) : term->type.derived->components.items[0];
        add_ref(resolver, term, (Ref){.kind = REF_COMPONENT, .component = component});
        term->type = component->type;
    }
}

bool designator_takes_subscripts(const Term *term)
{
    return ends_in_name(term) && designator_last_symbol(term)->rank != 0;
}

void designator_add_subscripts(Resolver *resolver, Term *term, const Subscript *subscripts, int count)
{
    const Symbol *array = designator_last_symbol(term);
    if (!designator_takes_subscripts(term) || count != array->rank)
        resolve_fail(resolver, term->where, "'%s' has rank %d, but %d subscripts", array->name, array->rank, count);
    add_ref(resolver, term, (Ref){.kind = REF_SUBSCRIPTS, .subscripts = subscripts, .subscript_count = count});
}

// A bound that was left out takes `declared`, if that is a constant.
static bool bound_value(const Term *given, const Term *declared, int64_t *value)
{
    return term_integer_value(given ? given : declared, value);
}

void designator_add_substring(Resolver *resolver, Term *term, const Term *lower, const Term *upper)
{
    if (term->type.category != TYPE_CHARACTER)
        resolve_fail(resolver, term->where, "'%s' is neither an array nor a string",
                     designator_last_symbol(term)->name);
    int64_t first = 1, last;
    const bool is_known = (!lower || term_integer_value(lower, &first)) &&
                          bound_value(upper, designator_last_symbol(term)->length, &last);
    term->type.length = is_known ? trip_count(first, last, 1) : UNKNOWN_LENGTH;
    add_ref(resolver, term, (Ref){.kind = REF_SUBSTRING, .lower = lower, .upper = upper});
}

typedef struct Range {
    int64_t first, step, count;
} Range;

// The indices of an index or a range, if they are constant. With no subscript, the whole dimension.
static bool constant_range(const Subscript *subscript, const Bounds *bounds, Range *range)
{
    static const Subscript whole = {.kind = SUBSCRIPT_RANGE};
    subscript = subscript ? subscript : &whole;
    *range = (Range){.step = 1, .count = 1};
    if (subscript->kind == SUBSCRIPT_INDEX)
        return term_integer_value(subscript->lower, &range->first);
    int64_t last;
    if (!bound_value(subscript->lower, bounds->lower, &range->first) ||
        !bound_value(subscript->upper, bounds->upper, &last) ||
        (subscript->stride && !term_integer_value(subscript->stride, &range->step)) || !range->step)
        return false;
    range->count = trip_count(range->first, last, range->step);
    return true;
}

// A variable or component, with the subscripts that follow it, if any.
typedef struct Part {
    const Symbol *symbol;
    const Subscript *subscripts;
} Part;

// `next` is the index of the ref after the symbol's own.
static Part part_before(const Term *term, const Symbol *symbol, size_t next)
{
    const Designator *designator = &term->designator;
    const bool has_subscripts = next < designator->refs.count && designator->refs.items[next].kind == REF_SUBSCRIPTS;
    return (Part){symbol, has_subscripts ? designator->refs.items[next].subscripts : NULL};
}

static void add_shape(Resolver *resolver, Term *term, Part part)
{
    int rank = part.subscripts || part.symbol->kind == SYMBOL_PROCEDURE ? 0 : part.symbol->rank;
    int64_t extents[MAX_RANK];
    bool is_known = true;
    for (int i = 0; part.subscripts && i < part.symbol->rank; i++) {
        const Subscript *subscript = &part.subscripts[i];
        Range range;
        if (subscript->kind == SUBSCRIPT_RANGE) {
            is_known &= constant_range(subscript, &part.symbol->bounds[i], &range);
            extents[rank++] = range.count;
        } else if (subscript->kind == SUBSCRIPT_VECTOR) {
            is_known &= subscript->lower->extents != NULL;
            extents[rank++] = is_known ? subscript->lower->extents[0] : 0;
        }
    }
    if (!rank)
        return;
    if (term->rank)
        resolve_fail(resolver, term->where, "only one part of a designator may be an array");
    term->rank = rank;
    if (!part.subscripts)
        term->extents = part.symbol->extents;
    else if (is_known)
        term->extents = arena_copy(resolver->arena, extents, sizeof(int64_t) * (size_t)rank);
}

// Repeats `offsets` for each index of one dimension.
static bool spread_dimension(Arena *arena, OffsetVec *offsets, Part part, int dimension, int64_t stride)
{
    const Subscript *subscript = part.subscripts ? &part.subscripts[dimension] : NULL;
    const Term *vector = subscript && subscript->kind == SUBSCRIPT_VECTOR ? subscript->lower : NULL;
    Range range = {0};
    if (vector ? !term_is_constant(vector) : !constant_range(subscript, &part.symbol->bounds[dimension], &range))
        return false;
    const int64_t count = vector ? constant_count(vector) : range.count;
    const int64_t lower = constant_integer(part.symbol->bounds[dimension].lower, 0);
    if (size_product(count, (int64_t)offsets->count) > MAX_CONSTANT_BYTES / (int64_t)sizeof(int64_t))
        return false;
    OffsetVec spread = {0};
    for (int64_t i = 0; i < count && offsets->count; i++) {
        const int64_t index = vector ? constant_integer(vector, i) : range.first + i * range.step;
        if (index < lower || trip_count(lower, index, 1) > part.symbol->extents[dimension])
            return false;
        VEC_EACH (offset, offsets)
            VEC_PUSH(arena, &spread, *offset + (index - lower) * stride);
    }
    *offsets = spread;
    return true;
}

static bool spread_part(Arena *arena, OffsetVec *offsets, Part part)
{
    const Symbol *symbol = part.symbol;
    if (symbol->is_pointer || symbol->is_allocatable || symbol_bytes(symbol) < 0 || symbol_bytes(symbol) >= HUGE_SIZE)
        return false;
    int64_t stride = type_bytes(symbol->type);
    for (int i = 0; i < symbol->rank; i++) {
        if (!spread_dimension(arena, offsets, part, i, stride))
            return false;
        stride = size_product(stride, symbol->extents[i]);
    }
    return true;
}

// How far a ref other than subscripts moves within an element of `type`; negative if that is unknown.
static int64_t ref_shift(const Term *term, const Ref *ref, Type type)
{
    int64_t first = 1;
    switch (ref->kind) {
    case REF_COMPONENT:
        return ref->component->offset;
    case REF_IMAGINARY_PART:
        return type_bytes(term->type);
    case REF_SUBSTRING:
        if (term->type.length <= 0)
            return term->type.length;
        term_integer_value(ref->lower, &first);
        return first >= 1 && first - 1 <= type.length - term->type.length ? (first - 1) * type.kind : -1;
    default:
        return 0;
    }
}

bool designator_offsets(Resolver *resolver, const Term *term, OffsetVec *offsets)
{
    const Symbol *symbol = term->designator.symbol;
    VEC_PUSH(resolver->arena, offsets, 0);
    if (!spread_part(resolver->arena, offsets, part_before(term, symbol, 0)))
        return false;
    for (size_t i = 0; i < term->designator.refs.count; i++) {
        const Ref *ref = &term->designator.refs.items[i];
        const int64_t shift = ref_shift(term, ref, symbol->type);
        if (shift < 0)
            return false;
        VEC_EACH (offset, offsets)
            *offset += shift;
        if (ref->kind != REF_COMPONENT)
            continue;
        symbol = ref->component;
        if (!spread_part(resolver->arena, offsets, part_before(term, symbol, i + 1)))
            return false;
    }
    return true;
}

static const Term *fold_designator(Resolver *resolver, const Term *term)
{
    Symbol *symbol = term->designator.symbol;
    // The value of `real, parameter :: x = huge(x)` is under way, and is not needed.
    if (symbol->source->evaluation.state == ONCE_RUNNING)
        return term;
    const Term *value = symbol_value(symbol);
    if (!term->designator.refs.count) {
        Term *whole = term_copy(resolver, value);
        whole->where = term->where;
        whole->constant.symbol = symbol;
        return whole;
    }
    OffsetVec offsets = {0};
    if (!constant_fits(term->type, term->rank, term->extents) || !designator_offsets(resolver, term, &offsets))
        return term;
    unsigned char *bytes;
    Term *part = constant_new(resolver, term->type, term->rank, term->extents, term->where, &bytes);
    const size_t element_bytes = (size_t)type_bytes(term->type);
    for (size_t i = 0; i < offsets.count; i++)
        memcpy(bytes + i * element_bytes, value->constant.bytes + offsets.items[i], element_bytes);
    // An array component keeps its lower bounds.
    if (term->rank && term_whole_symbol(term)) {
        part->constant.symbol = name_constant(resolver, part);
        symbol_take_form(part->constant.symbol, term_whole_symbol(term));
    }
    return part;
}

const Term *designator_finish(Resolver *resolver, Term *term)
{
    const Designator *designator = &term->designator;
    add_shape(resolver, term, part_before(term, designator->symbol, 0));
    for (size_t i = 0; i < designator->refs.count; i++)
        if (designator->refs.items[i].kind == REF_COMPONENT)
            add_shape(resolver, term, part_before(term, designator->refs.items[i].component, i + 1));
    return designator->symbol->kind == SYMBOL_CONSTANT ? fold_designator(resolver, term) : term;
}
