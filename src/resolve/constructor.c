// Array and structure constructors.
#include "resolve/build.h"

#include <string.h>

int64_t implied_do_trips(const ImpliedDo *loop)
{
    int64_t first, last, step;
    const bool is_known = term_integer_value(loop->first, &first) && term_integer_value(loop->last, &last) &&
                          term_integer_value(loop->step, &step) && step;
    return is_known ? trip_count(first, last, step) : -1;
}

// Gives `whole` the items in its type, and its extent if that is known.
static void take_items(Resolver *resolver, Term *whole, const TermVec *items, int64_t repeats)
{
    int64_t count = 0;
    whole->rank = 1;
    whole->arguments = (TermVec){0};
    VEC_EACH (given, items) {
        const Term *item = *given;
        if (item->kind == TERM_IMPLIED_DO) {
            Term *loop = term_copy(resolver, item);
            loop->type = whole->type;
            take_items(resolver, loop, &item->arguments, implied_do_trips(&item->loop));
            item = loop;
        }
        item = term_convert(resolver, item, whole->type);
        if (!type_same(item->type, whole->type) || item->rank == ASSUMED_RANK)
            resolve_fail(resolver, item->where, "%s cannot be part of an array of %s",
                         type_spelling(resolver->arena, item->type), type_spelling(resolver->arena, whole->type));
        VEC_PUSH(resolver->arena, &whole->arguments, item);
        if (item->rank && !item->extents)
            repeats = repeats ? -1 : 0;
        else
            count = size_product(1, count + extents_count(item->extents, item->rank));
    }
    whole->extents = repeats < 0 ? NULL : extents_of_vector(resolver, size_product(count, repeats));
}

static const Term *fold_array(Resolver *resolver, const Term *array)
{
    if (!constant_fits(array->type, 1, array->extents))
        return array;
    VEC_EACH (item, &array->arguments)
        if (!term_is_constant(*item) && ((*item)->kind != TERM_IMPLIED_DO || (*item)->extents[0]))
            return array;
    unsigned char *bytes;
    const Term *whole = constant_new(resolver, array->type, 1, array->extents, array->where, &bytes);
    VEC_EACH (item, &array->arguments) {
        if (!term_is_constant(*item))
            continue;
        const Term *part = *item;
        if (part->type.length != array->type.length)
            part = constant_fit(resolver, part, array->type, part->rank, part->extents);
        memcpy(bytes, part->constant.bytes, (size_t)part->constant.byte_count);
        bytes += part->constant.byte_count;
    }
    return whole;
}

const Term *term_array(Resolver *resolver, const Type *type, const TermVec *items, Location where)
{
    const Term *first = items->count ? items->items[0] : NULL;
    while (first && first->kind == TERM_IMPLIED_DO)
        first = first->arguments.count ? first->arguments.items[0] : NULL;
    if (!type && !first)
        resolve_fail(resolver, where, "an empty array constructor needs a type");
    Term *array = term_new(resolver, TERM_ARRAY, type ? *type : first->type, where);
    array->type.is_class = false;
    VEC_EACH (item, items) // nvfortran allows strings of unequal lengths
        if (!type && (*item)->type.category == TYPE_CHARACTER && array->type.length != UNKNOWN_LENGTH &&
            (*item)->type.length > array->type.length)
            array->type.length = (*item)->type.length;
    take_items(resolver, array, items, 1);
    return fold_array(resolver, array);
}

// ---- Structures

// The arguments of a structure constructor, as they are taken.
typedef struct Supply {
    Resolver *resolver;
    const ActualVec *actuals;
    size_t next_positional, taken;
    Location where;
} Supply;

static const Term *take_keyword(Supply *supply, Name name)
{
    for (size_t i = supply->next_positional; i < supply->actuals->count; i++)
        if (supply->actuals->items[i].keyword == name) {
            supply->taken++;
            return supply->actuals->items[i].value;
        }
    return NULL;
}

static const Term *next_positional(const Supply *supply)
{
    const size_t next = supply->next_positional;
    return next < supply->actuals->count && !supply->actuals->items[next].keyword ? supply->actuals->items[next].value
                                                                                  : NULL;
}

static const Term *build_structure(Supply *supply, Derived *derived);

static const Term *take_value(Supply *supply, Symbol *component)
{
    const Term *value = next_positional(supply);
    // gfortran takes the whole parent in the place of its first component.
    if (value && (!component->is_parent_component || (type_same(value->type, component->type) && !value->rank))) {
        supply->next_positional++;
        supply->taken++;
        return value;
    }
    value = take_keyword(supply, component->name);
    if (!value && component->is_parent_component)
        return build_structure(supply, component->type.derived);
    if (!value)
        value = symbol_value(component);
    if (!value && component->type.derived && !component->is_pointer && !component->is_allocatable)
        value = derived_default_value(component->type.derived);
    return value;
}

static const Term *build_structure(Supply *supply, Derived *derived)
{
    Resolver *resolver = supply->resolver;
    Term *term = term_new(resolver, TERM_STRUCTURE, type_of_derived(derived_complete(derived)), supply->where);
    bool is_constant = constant_fits(term->type, 0, NULL);
    VEC_EACH (item, &derived->components) {
        Symbol *component = *item;
        const Term *value = *component->name == '_' ? NULL : take_value(supply, component);
        if (value && !component->is_pointer)
            value = term_convert(resolver, value, component->type);
        if (value && value->kind == TERM_NULL && component->is_allocatable)
            value = NULL;
        is_constant &= !value || value->kind == TERM_NULL || (term_is_constant(value) && !component->is_allocatable);
        VEC_PUSH(resolver->arena, &term->arguments, value);
    }
    if (!is_constant)
        return term;
    unsigned char *bytes;
    const Term *constant = constant_new(resolver, term->type, 0, NULL, supply->where, &bytes);
    for (size_t i = 0; i < term->arguments.count; i++)
        if (term->arguments.items[i])
            constant_store_component(resolver, bytes, derived->components.items[i], term->arguments.items[i]);
    return constant;
}

const Term *term_structure(Resolver *resolver, Derived *derived, const ActualVec *actuals, Location where)
{
    Supply supply = {.resolver = resolver, .actuals = actuals, .where = where};
    const Term *term = build_structure(&supply, derived);
    if (supply.taken != actuals->count)
        resolve_fail(resolver, where, "these values do not match the components of '%s'", derived->name);
    return term;
}
