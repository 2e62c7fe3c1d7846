// Completes variables and constants from what their scope says about them.
#include "resolve/names.h"

enum { C_INT_KIND = 4, ADDRESS_KIND = 8, LONG_CHAIN_DEPTH = 32 };

static Type resolve_derived_type(Scope *scope, const TypeSpec *spec, Location where)
{
    Type type = type_of(TYPE_ANY, 0);
    if (spec->name) {
        const Meaning *meaning = lookup(scope, spec->name, where);
        while (meaning && !(meaning->symbol && meaning->symbol->kind == SYMBOL_TYPE))
            meaning = lookup_outer(meaning, spec->name, where);
        if (!meaning)
            resolve_fail(scope->resolver, where, "the type '%s' is not declared", spec->name);
        type = meaning->symbol->type;
    }
    type.is_class = spec->keyword == SPEC_CLASS;
    return type;
}

// Without a character's length.
static Type resolve_bare_type(Scope *scope, const TypeSpec *spec, Location where)
{
    static const TypeCategory categories[] = {
        [SPEC_INTEGER] = TYPE_INTEGER,     [SPEC_REAL] = TYPE_REAL,       [SPEC_DOUBLE_PRECISION] = TYPE_REAL,
        [SPEC_COMPLEX] = TYPE_COMPLEX,     [SPEC_LOGICAL] = TYPE_LOGICAL, [SPEC_DOUBLE_COMPLEX] = TYPE_COMPLEX,
        [SPEC_CHARACTER] = TYPE_CHARACTER,
    };
    if (spec->keyword >= COUNT_OF(categories))
        return resolve_derived_type(scope, spec, where);
    Type type = resolver_default_type(scope->resolver, categories[spec->keyword]);
    if (spec->keyword == SPEC_DOUBLE_PRECISION || spec->keyword == SPEC_DOUBLE_COMPLEX)
        type.kind = scope->resolver->options.double_kind;
    else if (spec->kind)
        type.kind = (int)resolve_constant_integer(scope, spec->kind);
    else if (spec->star_bytes && type.category != TYPE_CHARACTER)
        type.kind = spec->star_bytes / (type.category == TYPE_COMPLEX ? 2 : 1);
    type_check_kind(scope->resolver, type, where);
    return type;
}

static const Term *resolve_bound(Scope *scope, const Expr *expr)
{
    return resolve_integer(scope, expr, 0);
}

static void declare_length(Symbol *symbol, Scope *scope, const Expr *length)
{
    symbol->type.length = UNKNOWN_LENGTH;
    if (length && length->kind == EXPR_STAR)
        symbol->length_kind = LENGTH_ASSUMED;
    else if (length && length->kind == EXPR_RANGE)
        symbol->length_kind = LENGTH_DEFERRED;
    else
        symbol_set_length(symbol, length ? resolve_bound(scope, length)
                                         : constant_of_default_integer(scope->resolver, 1, symbol->where));
}

Type resolve_type(Scope *scope, const TypeSpec *spec, Location where, const Term **length)
{
    Symbol model = {.where = where, .type = resolve_bare_type(scope, spec, where)};
    if (model.type.category == TYPE_CHARACTER)
        declare_length(&model, scope, spec->length);
    if (length)
        *length = model.length;
    return model.type;
}

static void declare_type(Symbol *symbol)
{
    const Written *written = &symbol->source->written;
    Scope *scope = written->scope;
    if (!written->type && (written->is_enumerator || written->is_cray_pointer)) {
        symbol->type = type_of(TYPE_INTEGER, written->is_enumerator ? C_INT_KIND : ADDRESS_KIND);
        return;
    }
    const TypeSpec *spec = written->type ? written->type : lookup_implicit_type(&scope, symbol->name);
    if (!spec)
        resolve_fail(scope->resolver, symbol->where, "'%s' has no type", symbol->name);
    symbol->type = resolve_bare_type(scope, spec, symbol->where);
    if (symbol->type.category == TYPE_CHARACTER) {
        declare_length(symbol, scope, written->length ? written->length : spec->length);
    } else if (written->length) {
        // The old `real x*8`.
        symbol->type.kind = (int)resolve_constant_integer(scope, written->length);
        symbol->type.kind /= symbol->type.category == TYPE_COMPLEX ? 2 : 1;
        type_check_kind(scope->resolver, symbol->type, symbol->where);
    }
}

static void declare_shape(Symbol *symbol)
{
    const ExprVec *dimensions = symbol->source->written.shape;
    Scope *scope = symbol->source->written.scope;
    Resolver *resolver = scope->resolver;
    if (dimensions->items[0]->kind == EXPR_ASSUMED_RANK) {
        symbol_set_shape(symbol, SHAPE_ASSUMED_RANK, ASSUMED_RANK, NULL);
        return;
    }
    if (dimensions->count > MAX_RANK)
        resolve_fail(resolver, symbol->where, "'%s' has more than %d dimensions", symbol->name, MAX_RANK);
    const int rank = (int)dimensions->count;
    Bounds *bounds = ARENA_ARRAY(resolver->arena, Bounds, rank);
    ShapeKind shape = symbol->is_pointer || symbol->is_allocatable ? SHAPE_DEFERRED : SHAPE_EXPLICIT;
    for (int i = 0; i < rank && shape != SHAPE_DEFERRED; i++) {
        const Expr *dimension = dimensions->items[i];
        const Expr *lower = dimension->kind == EXPR_RANGE ? dimension->left : NULL;
        const Expr *upper = dimension->kind == EXPR_RANGE ? dimension->right : dimension;
        bounds[i].lower = lower ? resolve_bound(scope, lower) : constant_of_default_integer(resolver, 1, symbol->where);
        if (!upper || upper->kind == EXPR_STAR)
            shape = upper ? SHAPE_ASSUMED_SIZE : SHAPE_ASSUMED;
        else
            bounds[i].upper = resolve_bound(scope, upper);
    }
    symbol_set_shape(symbol, shape, rank, bounds);
}

static void declare_attributes(Symbol *symbol)
{
    const unsigned attributes = symbol->source->written.attributes;
    const bool is_in = attributes & ATTR_INTENT_IN, is_out = attributes & ATTR_INTENT_OUT;
    symbol->intent = is_in && is_out ? INTENT_INOUT : is_in ? INTENT_IN : is_out ? INTENT_OUT : INTENT_NONE;
    symbol->is_optional = attributes & ATTR_OPTIONAL;
    symbol->is_value = attributes & ATTR_VALUE;
    symbol->is_target = attributes & ATTR_TARGET;
    symbol->is_pointer = attributes & ATTR_POINTER;
    symbol->is_allocatable = attributes & ATTR_ALLOCATABLE;
    symbol->is_contiguous = attributes & ATTR_CONTIGUOUS;
    symbol->is_protected = attributes & ATTR_PROTECTED;
    symbol->is_bind_c = attributes & ATTR_BIND;
}

void declare_data_object(Symbol *symbol)
{
    if (symbol->source->written.is_coarray)
        resolve_fail(symbol->source->resolver, symbol->where, "'%s' is a coarray, and coarrays are not supported",
                     symbol->name);
    declare_attributes(symbol);
    declare_type(symbol);
    if (symbol->source->written.shape)
        declare_shape(symbol);
}

void declare_as_function(Symbol *symbol)
{
    if (symbol->kind != SYMBOL_PROCEDURE) {
        symbol_make_procedure(symbol, symbol->is_dummy ? PROCEDURE_INDIRECT : PROCEDURE_EXTERNAL);
        symbol->is_saved = false;
    } else if (symbol->source->written.scope) {
        declare_type(symbol);
    } else {
        const bool is_integer = *symbol->name >= 'i' && *symbol->name <= 'n';
        symbol->type = resolver_default_type(symbol->source->resolver, is_integer ? TYPE_INTEGER : TYPE_REAL);
    }
    symbol_set_implicit_result(symbol, symbol);
}

Name declare_binding_label(Scope *scope, const Expr *label, Name name)
{
    if (!label)
        return name;
    const Term *value = resolve_constant(scope, label);
    if (value->type.category != TYPE_CHARACTER || value->type.kind != 1 || value->rank || !term_is_constant(value))
        resolve_fail(scope->resolver, label->where, "a binding name must be a string");
    const char *begin = (const char *)value->constant.bytes, *end = begin + value->type.length;
    while (begin < end && *begin == ' ')
        begin++;
    while (begin < end && end[-1] == ' ')
        end--;
    return begin < end ? name_intern(begin, (size_t)(end - begin)) : NULL;
}

// A constant with a `*` for its length or bounds takes them from its value.
static void declare_from_value(Symbol *symbol)
{
    const Written *written = &symbol->source->written;
    Resolver *resolver = symbol->source->resolver;
    const Term *value = resolve_constant(written->scope, written->initial);
    if (symbol->length_kind == LENGTH_ASSUMED)
        symbol_set_length(symbol, constant_of_default_integer(resolver, value->type.length, symbol->where));
    if (symbol->shape != SHAPE_ASSUMED_SIZE || value->rank != symbol->rank)
        return;
    Bounds *bounds = arena_copy(resolver->arena, symbol->bounds, sizeof(Bounds) * (size_t)symbol->rank);
    for (int i = 0; i < symbol->rank; i++) {
        const Term *last = constant_of_default_integer(resolver, value->extents[i] - 1, symbol->where);
        bounds[i].upper = term_operate(resolver, OP_ADD, bounds[i].lower, last, symbol->where);
    }
    symbol_set_shape(symbol, SHAPE_EXPLICIT, symbol->rank, bounds);
}

static void evaluate(void *symbol)
{
    symbol_value(symbol);
}

// A constant may need the one before it, thousands of times over. Going through them in order keeps that shallow.
static void settle_earlier_constants(Symbol *symbol)
{
    ScopeNames *names = symbol->owner->names;
    while (names->settled_count < names->symbols.count) {
        Symbol *earlier = names->symbols.items[names->settled_count];
        if (earlier->source->completion.state == ONCE_RUNNING || earlier->source->evaluation.state == ONCE_RUNNING)
            return;
        if (earlier->source->written.attributes & ATTR_PARAMETER)
            resolve_try(symbol->source->resolver, evaluate, earlier, NULL);
        names->settled_count++;
    }
}

static void declare_constant(Symbol *symbol)
{
    const Written *written = &symbol->source->written;
    if (symbol->source->resolver->definition_depth > LONG_CHAIN_DEPTH)
        settle_earlier_constants(symbol);
    if (!written->initial && !written->is_enumerator)
        resolve_fail(symbol->source->resolver, symbol->where, "the constant '%s' has no value", symbol->name);
    symbol->kind = SYMBOL_CONSTANT;
    declare_data_object(symbol);
    if (written->initial && (symbol->length_kind == LENGTH_ASSUMED || symbol->shape == SHAPE_ASSUMED_SIZE))
        declare_from_value(symbol);
}

static bool is_automatic(const Symbol *symbol)
{
    return (symbol->shape == SHAPE_EXPLICIT && !symbol->extents) ||
           (symbol->length && !term_is_constant(symbol->length));
}

static void declare_variable(Symbol *symbol)
{
    const Written *written = &symbol->source->written;
    Scope *scope = written->scope;
    declare_data_object(symbol);
    symbol->is_in_main = scope->kind == SCOPE_UNIT && scope->unit->kind == UNIT_PROGRAM;
    symbol->is_in_common = written->common != NULL;
    symbol->is_equivalenced = written->is_equivalenced;
    if (written->cray_pointer) {
        symbol->cray_pointer = resolve_name(scope, written->cray_pointer, symbol->where);
        return;
    }
    const bool may_be_saved =
        !symbol->is_dummy && !symbol->is_result && !is_automatic(symbol) && !(written->attributes & ATTR_AUTOMATIC);
    symbol->is_saved = (written->attributes & ATTR_SAVE) || written->initial || written->data || written->is_in_data ||
                       symbol->module || symbol->is_in_common || (scope->names->saves_all && may_be_saved);
    if (symbol->is_bind_c)
        symbol->source->label = declare_binding_label(scope, written->binding_label, symbol->name);
}

static void declare_marks(Symbol *symbol)
{
    Scope *scope = symbol->source->written.scope;
    const NameFacts *facts = scope_facts(scope, symbol->name);
    const Name common = symbol->source->written.common;
    const unsigned marks = facts->marks | (common ? scope_facts(scope, common)->marks : 0);
    symbol->is_private = (marks & MARK_PRIVATE) || (scope->names->is_private && !(marks & MARK_PUBLIC));
    symbol->is_volatile = marks & MARK_VOLATILE;
    symbol->is_on_device = marks & MARK_ON_DEVICE;
    symbol->is_linked = marks & MARK_LINKED;
    symbol->is_threadprivate = marks & MARK_THREADPRIVATE;
    symbol->routine = facts->routine;
}

static bool is_procedure(Symbol *symbol)
{
    Written *written = &symbol->source->written;
    if (written->unit || written->interface || (written->attributes & ATTR_EXTERNAL))
        return true;
    if (written->shape || symbol->is_result)
        return false;
    written->statement = scope_facts(written->scope, symbol->name)->function_definition;
    if (written->statement || !symbol->is_dummy)
        return written->statement != NULL;
    const unsigned mentions = scope_mentions(written->scope, symbol->name);
    return (mentions & (MARK_APPLIED | MARK_CALLED)) && !(mentions & MARK_HIDDEN);
}

void declare_symbol(Symbol *symbol)
{
    const Written *written = &symbol->source->written;
    declare_marks(symbol);
    if (symbol->kind == SYMBOL_TYPE || symbol->kind == SYMBOL_NAMELIST)
        return;
    if (written->attributes & ATTR_INTRINSIC) {
        symbol->kind = SYMBOL_INTRINSIC;
    } else if (written->attributes & ATTR_PARAMETER) {
        declare_constant(symbol);
    } else if (is_procedure(symbol)) {
        declare_attributes(symbol);
        declare_procedure(symbol);
    } else {
        declare_variable(symbol);
    }
}

void declare_index(Symbol *symbol)
{
    Scope *outer = symbol->owner->parent;
    const Meaning *meaning = symbol->source->written.type ? NULL : lookup(outer, symbol->name, symbol->where);
    if (meaning && meaning->symbol && symbol_complete(meaning->symbol)->kind == SYMBOL_VARIABLE) {
        symbol_take_form(symbol, meaning->symbol);
        symbol_set_shape(symbol, SHAPE_SCALAR, 0, NULL);
    } else {
        symbol->source->written.scope = outer;
        declare_type(symbol);
    }
}

static void declare_selected_rank(Symbol *symbol, const Expr *value)
{
    Scope *outer = symbol->owner->parent;
    const Symbol *whole = term_whole_symbol(symbol->selector);
    const int64_t rank = value->kind == EXPR_STAR ? 1 : resolve_constant_integer(outer, value);
    if (rank < 0 || rank > MAX_RANK || !whole)
        resolve_fail(outer->resolver, value->where, "this rank cannot be selected");
    symbol->is_pointer = whole->is_pointer;
    symbol->is_allocatable = whole->is_allocatable;
    symbol->rank = (int)rank;
}

void declare_associate_name(Symbol *symbol)
{
    const Written *written = &symbol->source->written;
    Scope *outer = symbol->owner->parent;
    const Term *selector = symbol->selector = resolve_expr(outer, written->selector);
    const Arm *arm = written->arm;
    symbol->type = selector->type;
    symbol->rank = selector->rank;
    symbol->is_target = term_designates_target(selector);
    if (arm && !arm->is_default && written->statement->kind == STMT_SELECT_RANK) {
        declare_selected_rank(symbol, arm->values.items[0]);
    } else if (arm && !arm->is_default) {
        symbol->type = resolve_type(outer, arm->type, arm->mark.where, NULL);
        symbol->type.is_class = arm->is_class;
    }
    if (symbol->type.category == TYPE_CHARACTER && symbol->type.length == UNKNOWN_LENGTH)
        symbol->length_kind = LENGTH_ASSUMED;
    else if (symbol->type.category == TYPE_CHARACTER)
        symbol_set_length(symbol, constant_of_default_integer(outer->resolver, symbol->type.length, symbol->where));
    if (symbol->rank == ASSUMED_RANK)
        symbol->shape = SHAPE_ASSUMED_RANK;
    else if (symbol->rank)
        symbol_set_shape(symbol, symbol->is_pointer || symbol->is_allocatable ? SHAPE_DEFERRED : SHAPE_ASSUMED,
                         symbol->rank, ARENA_ARRAY(outer->resolver->arena, Bounds, symbol->rank));
}
