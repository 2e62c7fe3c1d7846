// The values of constants, and initial values: initialisers, data statements and default initialisation.
#include "resolve/fold.h"
#include "resolve/names.h"

#include <string.h>

const Term *resolve_constant(Scope *scope, const Expr *expr)
{
    Resolver *resolver = scope->resolver;
    const int64_t iterations_left = resolver->iterations_left;
    resolver->iterations_left = MAX_CONSTANT_ITERATIONS;
    const Term *term = resolve_operand(scope, expr);
    resolver->iterations_left = iterations_left;
    if (term->kind != TERM_CONSTANT && term->kind != TERM_NULL)
        resolve_fail(resolver, expr->where, "this value cannot be worked out at compile time");
    return term;
}

int64_t resolve_constant_integer(Scope *scope, const Expr *expr)
{
    int64_t value;
    if (!term_integer_value(resolve_constant(scope, expr), &value))
        resolve_fail(scope->resolver, expr->where, "an integer constant is needed here");
    return value;
}

static void build_default_value(void *context)
{
    Derived *derived = context;
    Resolver *resolver = derived->source->resolver;
    unsigned char *bytes = NULL;
    const Term *whole = NULL;
    VEC_EACH (item, &derived->components) {
        Symbol *component = *item;
        const Term *value = symbol_value(component);
        if (!value && component->type.derived && !component->is_pointer && !component->is_allocatable)
            value = derived_default_value(component->type.derived);
        if (!whole && (value || component->is_allocatable))
            whole = constant_new(resolver, type_of_derived(derived), 0, NULL, derived->source->where, &bytes);
        if (value)
            constant_store_component(resolver, bytes, component, value);
    }
    derived->source->default_value = whole;
}

const Term *derived_default_value(Derived *derived)
{
    DerivedSource *source = derived_complete(derived)->source;
    once_run(source->resolver, &source->initialisation, derived->name, source->where, build_default_value, derived);
    return source->default_value;
}

// ---- Data statements

typedef struct DataValue {
    const Term *term;
    unsigned char *bytes;
} DataValue;

// A list of values, of which `value` has `repeats` uses left.
typedef struct DataCursor {
    Scope *scope;
    const ExprVec *values;
    size_t next;
    const Term *value;
    int64_t repeats;
} DataCursor;

// Returns false at the end of the list, where gfortran leaves the remaining objects alone.
static bool data_advance(DataCursor *cursor)
{
    while (cursor->repeats <= 0) {
        if (cursor->next == cursor->values->count)
            return false;
        const Expr *item = cursor->values->items[cursor->next++];
        cursor->repeats = item->kind == EXPR_REPEAT ? resolve_constant_integer(cursor->scope, item->left) : 1;
        cursor->value = resolve_constant(cursor->scope, item->kind == EXPR_REPEAT ? item->right : item);
    }
    cursor->repeats--;
    return true;
}

static const Term *data_element(Resolver *resolver, const Term *value, Type type)
{
    if (value->type.category != TYPE_CHARACTER || type.category == TYPE_CHARACTER || value->rank)
        return constant_fit(resolver, value, type, 0, NULL);
    // A Hollerith constant fills a number with its characters.
    unsigned char *bytes;
    const Term *element = constant_new(resolver, type, 0, NULL, value->where, &bytes);
    store_characters(bytes, type_of_character(1, type_bytes(type)), constant_scalar(value, 0));
    return element;
}

static DataValue *data_value_of(Scope *scope, Symbol *symbol)
{
    Resolver *resolver = scope->resolver;
    DataValue *value = map_get(&scope->names->data_values, symbol);
    if (value)
        return value;
    value = ARENA_NEW(resolver->arena, DataValue);
    if (symbol->is_pointer)
        value->term = term_new(resolver, TERM_NULL, symbol->type, symbol->where);
    else
        value->term = constant_new(resolver, symbol->type, symbol->rank, symbol->extents, symbol->where, &value->bytes);
    map_put(resolver->arena, &scope->names->data_values, symbol, value);
    return value;
}

static void data_assign(DataCursor *cursor, const Term *object)
{
    Resolver *resolver = cursor->scope->resolver;
    if (object->kind != TERM_DESIGNATOR)
        resolve_fail(resolver, object->where, "a data statement can initialise only variables");
    const DataValue *whole = data_value_of(cursor->scope, object->designator.symbol);
    if (designator_last_symbol(object)->is_pointer) {
        if (data_advance(cursor) && cursor->value->kind != TERM_NULL)
            resolve_fail(resolver, object->where, "a pointer can be initialised only by null()");
        return;
    }
    OffsetVec offsets = {0};
    if (!designator_offsets(resolver, object, &offsets))
        resolve_fail(resolver, object->where, "a data statement needs constant subscripts within the bounds");
    const Term *given = NULL, *element = NULL;
    for (size_t i = 0; i < offsets.count && data_advance(cursor); i++) {
        if (given != cursor->value)
            element = data_element(resolver, cursor->value, object->type);
        given = cursor->value;
        memcpy(whole->bytes + offsets.items[i], element->constant.bytes, (size_t)element->constant.byte_count);
    }
}

static bool data_object(Scope *scope, const Expr *object, void *cursor)
{
    if (object->kind != EXPR_IMPLIED_DO)
        data_assign(cursor, resolve_operand(scope, object));
    else if (!unroll_implied_do(scope, object, data_object, cursor))
        resolve_fail(scope->resolver, object->where, "this loop needs constant bounds and at most %d iterations",
                     MAX_CONSTANT_ITERATIONS);
    return true;
}

static void read_data(void *context)
{
    Scope *scope = context;
    const int64_t iterations_left = scope->resolver->iterations_left;
    VEC_EACH (group, &scope->names->data) {
        DataCursor cursor = {.scope = scope, .values = &(*group)->values};
        scope->resolver->iterations_left = MAX_CONSTANT_ITERATIONS;
        VEC_EACH (object, &(*group)->objects)
            data_object(scope, *object, &cursor);
    }
    scope->resolver->iterations_left = iterations_left;
}

static const Term *evaluate_data(Symbol *symbol)
{
    const Written *written = &symbol->source->written;
    Scope *scope = written->scope;
    Resolver *resolver = scope->resolver;
    if (written->data) {
        DataCursor cursor = {.scope = scope, .values = written->data};
        data_assign(&cursor,
                    designator_finish(resolver, designator_new(resolver, symbol, symbol->name, symbol->where)));
    } else {
        once_run(resolver, &scope->names->data_reading, symbol->name, symbol->where, read_data, scope);
    }
    return data_value_of(scope, symbol)->term;
}

const Term *evaluate_written(Symbol *symbol)
{
    const Written *written = &symbol->source->written;
    Resolver *resolver = symbol->source->resolver;
    if (written->is_enumerator) {
        const int64_t given = written->initial ? resolve_constant_integer(written->scope, written->initial) : 0;
        return constant_of_integer(resolver, symbol->type, (int32_t)given + (int64_t)written->enumerator_step,
                                   symbol->where);
    }
    if (!written->initial)
        return written->data || written->is_in_data ? evaluate_data(symbol) : NULL;
    const Term *value = resolve_constant(written->scope, written->initial);
    if (value->kind == TERM_NULL && symbol->is_pointer)
        return value;
    return constant_fit(resolver, value, symbol->type, symbol->rank, symbol->extents);
}
