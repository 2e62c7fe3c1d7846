#include "resolve/state.h"
#include "resolve/storage.h"

enum { FIELD_BYTES = 8, DESCRIPTOR_HEAD_FIELDS = 5, DIMENSION_FIELDS = 3 };

Symbol *symbol_new(Resolver *resolver, Name name, SymbolKind kind, Location where)
{
    Symbol *symbol = ARENA_NEW(resolver->arena, Symbol);
    *symbol = (Symbol){.name = name, .kind = kind, .where = where, .type = type_of(TYPE_NONE, 0)};
    symbol->source = ARENA_NEW(resolver->arena, SymbolSource);
    symbol->source->resolver = resolver;
    return symbol;
}

static void run_completion(void *context)
{
    Symbol *symbol = context;
    symbol->source->complete(symbol);
}

Symbol *symbol_complete(Symbol *symbol)
{
    SymbolSource *source = symbol->source;
    if (source->complete)
        once_run(source->resolver, &source->completion, symbol->name, symbol->where, run_completion, symbol);
    // A variable is static if any that shares its storage is.
    if (symbol->is_equivalenced && source->storage->layout.state != ONCE_RUNNING)
        storage_lay_out(source->storage);
    return symbol;
}

static void run_evaluation(void *context)
{
    Symbol *symbol = context;
    symbol->source->value = symbol->source->evaluate(symbol);
}

const Term *symbol_value(Symbol *symbol)
{
    SymbolSource *source = symbol_complete(symbol)->source;
    if (source->evaluate)
        once_run(source->resolver, &source->evaluation, symbol->name, symbol->where, run_evaluation, symbol);
    return source->value;
}

Procedure *symbol_make_procedure(Symbol *symbol, ProcedureKind kind)
{
    symbol->kind = SYMBOL_PROCEDURE;
    symbol->procedure = ARENA_NEW(symbol->source->resolver->arena, Procedure);
    symbol->procedure->kind = kind;
    return symbol->procedure;
}

void symbol_take_form(Symbol *symbol, const Symbol *model)
{
    symbol->type = model->type;
    symbol->rank = model->rank;
    symbol->shape = model->shape;
    symbol->bounds = model->bounds;
    symbol->extents = model->extents;
    symbol->length_kind = model->length_kind;
    symbol->length = model->length;
}

void symbol_take_interface(Symbol *symbol, Symbol *interface, ProcedureKind kind)
{
    if (symbol_complete(interface)->kind != SYMBOL_PROCEDURE)
        resolve_fail(symbol->source->resolver, symbol->where, "'%s' cannot serve as the interface of '%s'",
                     interface->name, symbol->name);
    Procedure *procedure = symbol_make_procedure(symbol, kind);
    *procedure = *interface->procedure;
    procedure->kind = kind;
    procedure->body = NULL;
    procedure->is_entry = false;
    symbol->is_bind_c |= interface->is_bind_c;
    symbol_take_form(symbol, interface);
}

void symbol_set_implicit_result(Symbol *function, const Symbol *model)
{
    Symbol *result = symbol_new(function->source->resolver, function->name, SYMBOL_VARIABLE, function->where);
    result->is_result = true;
    symbol_take_form(result, model);
    symbol_take_form(function, model);
    function->procedure->is_function = true;
    function->procedure->result = result;
}

void symbol_set_shape(Symbol *symbol, ShapeKind shape, int rank, const Bounds *bounds)
{
    symbol->shape = shape;
    symbol->rank = rank;
    symbol->bounds = bounds;
    symbol->extents = NULL;
    if (shape != SHAPE_EXPLICIT)
        return;
    int64_t *extents = ARENA_ARRAY(symbol->source->resolver->arena, int64_t, rank);
    for (int i = 0; i < rank; i++) {
        int64_t lower, upper;
        if (!term_integer_value(bounds[i].lower, &lower) || !term_integer_value(bounds[i].upper, &upper))
            return;
        extents[i] = trip_count(lower, upper, 1);
    }
    symbol->extents = extents;
}

void symbol_set_length(Symbol *symbol, const Term *length)
{
    int64_t value;
    symbol->length_kind = LENGTH_EXPLICIT;
    symbol->length = length;
    symbol->type.length = term_integer_value(length, &value) ? trip_count(1, value, 1) : UNKNOWN_LENGTH;
}

int64_t symbol_bytes(const Symbol *symbol)
{
    if (symbol->kind == SYMBOL_PROCEDURE)
        return FIELD_BYTES;
    if (symbol->rank == ASSUMED_RANK)
        return -1;
    if (symbol->is_pointer || symbol->is_allocatable) {
        int fields = symbol->rank ? DESCRIPTOR_HEAD_FIELDS + DIMENSION_FIELDS * symbol->rank : 1;
        if (symbol->type.is_class)
            fields += symbol->type.category == TYPE_ANY ? 2 : 1;
        return fields * FIELD_BYTES;
    }
    const int64_t element_bytes = type_bytes(symbol->type);
    if (element_bytes < 0 || symbol->type.is_class || (symbol->rank && !symbol->extents))
        return -1;
    return size_product(element_bytes, extents_count(symbol->extents, symbol->rank));
}

static Name procedure_linker_name(Symbol *symbol)
{
    Arena *arena = symbol->source->resolver->arena;
    switch (symbol->procedure->kind) {
    case PROCEDURE_EXTERNAL:
        return name_of(arena_format(arena, "%s_", symbol->name));
    case PROCEDURE_INTERNAL: {
        Symbol *host = scope_procedure(symbol->owner);
        return name_of(arena_format(arena, "%s.%s", host ? symbol_linker_name(host) : "MAIN__", symbol->name));
    }
    default:
        return NULL;
    }
}

Name symbol_linker_name(Symbol *symbol)
{
    const SymbolSource *source = symbol_complete(symbol)->source;
    if (symbol->is_in_common || symbol->is_equivalenced || symbol->cray_pointer)
        return NULL;
    if (source->label)
        return source->label;
    const bool is_procedure = symbol->kind == SYMBOL_PROCEDURE;
    if (is_procedure && !symbol->is_pointer && symbol->procedure->kind != PROCEDURE_MODULE)
        return procedure_linker_name(symbol);
    if (!source->linker_owner || (!is_procedure && symbol->kind != SYMBOL_VARIABLE))
        return NULL;
    return name_of(arena_format(source->resolver->arena, "__%s_MOD_%s", source->linker_owner, symbol->name));
}

Placement symbol_placement(Symbol *variable)
{
    symbol_complete(variable);
    if (variable->is_in_common || variable->is_equivalenced)
        storage_lay_out(variable->source->storage);
    return variable->source->placement;
}
