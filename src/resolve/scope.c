#include "resolve/names.h"

static Name submodule_key(Arena *arena, const Unit *unit)
{
    return name_of(arena_format(arena, "%s@%s", unit->ancestor, unit->name));
}

Resolver *resolver_new(Arena *arena, const SyntaxTree *tree, const ResolveOptions *options)
{
    Resolver *resolver = ARENA_NEW(arena, Resolver);
    resolver->arena = arena;
    resolver->options = *options;
    resolver->options.integer_kind = options->integer_kind ? options->integer_kind : 4;
    resolver->options.real_kind = options->real_kind ? options->real_kind : 4;
    resolver->options.double_kind = options->double_kind ? options->double_kind : 8;
    VEC_EACH (unit, &tree->units) {
        if ((*unit)->kind == UNIT_MODULE)
            map_put(arena, &resolver->units, (*unit)->name, *unit);
        else if ((*unit)->kind == UNIT_SUBMODULE)
            map_put(arena, &resolver->units, submodule_key(arena, *unit), *unit);
    }
    return resolver;
}

Arena *resolver_arena(Resolver *resolver)
{
    return resolver->arena;
}

Type resolver_default_type(const Resolver *resolver, TypeCategory category)
{
    if (category == TYPE_CHARACTER)
        return type_of_character(1, 1);
    const bool is_real = category == TYPE_REAL || category == TYPE_COMPLEX;
    return type_of(category, is_real ? resolver->options.real_kind : resolver->options.integer_kind);
}

static Scope *scope_new(Resolver *resolver, ScopeKind kind, Scope *parent, const Unit *unit, const void *node)
{
    Scope *scope = ARENA_NEW(resolver->arena, Scope);
    *scope = (Scope){kind, resolver, parent, unit, ARENA_NEW(resolver->arena, ScopeNames)};
    if (kind == SCOPE_CONSTRUCT)
        scope->names->collection.state = ONCE_DONE;
    if (node)
        map_put(resolver->arena, &resolver->scopes, node, scope);
    return scope;
}

Scope *scope_of_unit(Resolver *resolver, const Unit *unit)
{
    Scope *scope = map_get(&resolver->scopes, unit);
    return scope ? scope
                 : scope_new(resolver, SCOPE_UNIT, unit->host ? scope_of_unit(resolver, unit->host) : NULL, unit, unit);
}

Scope *scope_open(Scope *outer)
{
    return scope_new(outer->resolver, SCOPE_CONSTRUCT, outer, outer->unit, NULL);
}

Scope *scope_unit_level(Scope *scope)
{
    while (scope->kind != SCOPE_UNIT)
        scope = scope->parent;
    return scope;
}

static void run_collection(void *scope)
{
    scope_collect(scope);
}

ScopeNames *scope_names(Scope *scope)
{
    const Unit *unit = scope->unit;
    once_run(scope->resolver, &scope->names->collection, unit->name ? unit->name : "program", unit->begin.where,
             run_collection, scope);
    return scope->names;
}

NameFacts *scope_facts(Scope *scope, Name name)
{
    NameFacts *facts = map_get(&scope->names->facts, name);
    if (!facts) {
        facts = ARENA_NEW(scope->resolver->arena, NameFacts);
        map_put(scope->resolver->arena, &scope->names->facts, name, facts);
    }
    return facts;
}

Name common_key(Scope *scope, Name common)
{
    return name_of(arena_format(scope->resolver->arena, "/%s/", common ? common : ""));
}

Symbol *symbol_of_scope(Scope *scope, Name name, Location where)
{
    Symbol *symbol = symbol_new(scope->resolver, name, SYMBOL_VARIABLE, where);
    SymbolSource *source = symbol->source;
    symbol->owner = source->written.scope = scope;
    source->complete = declare_symbol;
    source->evaluate = evaluate_written;
    source->storage = &scope->names->storage;
    const Unit *unit = scope->unit;
    if (scope->kind == SCOPE_UNIT && unit->kind == UNIT_MODULE) {
        symbol->module = source->linker_owner = unit->name;
    } else if (scope->kind == SCOPE_UNIT && unit->kind == UNIT_SUBMODULE) {
        symbol->module = unit->ancestor;
        source->linker_owner = name_of(arena_format(scope->resolver->arena, "%s.%s", unit->ancestor, unit->name));
    }
    return symbol;
}

Symbol *scope_declare(Scope *scope, Name name, Location where)
{
    NameFacts *facts = scope_facts(scope, name);
    if (!facts->symbol) {
        facts->symbol = facts->meaning.symbol = symbol_of_scope(scope, name, where);
        // Callers may be going through the list by the time that a name is declared implicitly.
        if (scope->kind == SCOPE_CONSTRUCT || scope->names->collection.state == ONCE_RUNNING)
            VEC_PUSH(scope->resolver->arena, &scope->names->symbols, facts->symbol);
    }
    return facts->symbol;
}

static Symbol *add_construct_entity(Scope *scope, Name name, Location where, void (*complete)(Symbol *))
{
    Symbol *symbol = scope_declare(scope, name, where);
    symbol->source->complete = complete;
    symbol->source->evaluate = NULL;
    return symbol;
}

Symbol *scope_add_variable(Scope *scope, Name name, Type type, Location where)
{
    Symbol *symbol = add_construct_entity(scope, name, where, NULL);
    symbol->type = type;
    if (type.category == TYPE_CHARACTER && type.length != UNKNOWN_LENGTH)
        symbol_set_length(symbol, constant_of_default_integer(scope->resolver, type.length, where));
    return symbol;
}

Symbol *scope_add_index(Scope *scope, Name name, const TypeSpec *type, Location where)
{
    Symbol *symbol = add_construct_entity(scope, name, where, declare_index);
    symbol->is_construct_index = true;
    symbol->source->written.type = type;
    return symbol;
}

static Symbol *add_associate_name(Scope *scope, const Expr *selector)
{
    const Name name = selector->keyword ? selector->keyword : selector->name;
    if (!selector->keyword && selector->kind != EXPR_NAME)
        resolve_fail(scope->resolver, selector->where, "this selector needs an associate name");
    Symbol *symbol = add_construct_entity(scope, name, selector->where, declare_associate_name);
    symbol->source->written.selector = selector;
    return symbol;
}

Scope *scope_of_stmt(Scope *outer, const Stmt *stmt)
{
    const bool has_indices = stmt->kind == STMT_FORALL || stmt->kind == STMT_DO_CONCURRENT;
    if (!has_indices && stmt->kind != STMT_BLOCK && stmt->kind != STMT_ASSOCIATE)
        return outer;
    Scope *scope = map_get(&outer->resolver->scopes, stmt);
    if (scope)
        return scope;
    scope =
        scope_new(outer->resolver, stmt->kind == STMT_BLOCK ? SCOPE_BLOCK : SCOPE_CONSTRUCT, outer, outer->unit, stmt);
    if (has_indices) {
        VEC_EACH (control, &stmt->loop->controls)
            scope_add_index(scope, control->variable->name, stmt->loop->type, control->variable->where);
    } else if (stmt->kind == STMT_ASSOCIATE) {
        VEC_EACH (item, &stmt->items)
            add_associate_name(scope, *item);
    } else {
        scope->names->block = stmt;
    }
    return scope;
}

Scope *scope_of_arm(Scope *outer, const Stmt *stmt, const Arm *arm)
{
    if (stmt->kind != STMT_SELECT_TYPE && stmt->kind != STMT_SELECT_RANK)
        return outer;
    Scope *scope = map_get(&outer->resolver->scopes, arm);
    if (scope)
        return scope;
    scope = scope_open(outer);
    Written *written = &add_associate_name(scope, stmt->value)->source->written;
    written->statement = stmt;
    written->arm = arm;
    map_put(outer->resolver->arena, &outer->resolver->scopes, arm, scope);
    return scope;
}

Symbol *scope_procedure(Scope *scope)
{
    Symbol *procedure = scope->kind == SCOPE_UNIT ? scope_names(scope)->procedure : NULL;
    return procedure ? symbol_complete(procedure) : NULL;
}

const SymbolVec *scope_symbols(Scope *scope)
{
    return &scope_names(scope)->symbols;
}

const StorageBlock *scope_find_common(Scope *scope, Name name)
{
    for (; scope; scope = scope->parent)
        VEC_EACH (group, &scope_names(scope)->commons)
            if (common_key(scope, (*group)->name) == common_key(scope, name) && (*group)->entities.count)
                return symbol_placement(scope_facts(scope, (*group)->entities.items[0].name)->symbol).block;
    return NULL;
}

// ---- How a unit's statements use each name

typedef struct MentionWalk {
    Scope *scope;
    const Expr *callee; // the name that was just seen before parentheses or after `call`
} MentionWalk;

static bool note_expr(void *context, const Expr *expr)
{
    MentionWalk *walk = context;
    if (expr->kind == EXPR_NAME && expr != walk->callee)
        scope_facts(walk->scope, expr->name)->marks |= MARK_NAMED;
    if (expr->kind == EXPR_APPLY && expr->left->kind == EXPR_NAME) {
        walk->callee = expr->left;
        if (!expr->items.count || expr->items.items[0]->kind != EXPR_RANGE)
            scope_facts(walk->scope, expr->left->name)->marks |= MARK_APPLIED;
    }
    return true;
}

static void note_hidden(Scope *scope, Name name)
{
    if (name)
        scope_facts(scope, name)->marks |= MARK_HIDDEN;
}

static bool note_stmt(void *context, const Stmt *stmt)
{
    MentionWalk *walk = context;
    if (stmt->kind == STMT_CALL && stmt->target->kind == EXPR_NAME) {
        walk->callee = stmt->target;
        scope_facts(walk->scope, stmt->target->name)->marks |= MARK_CALLED;
    } else if (stmt->kind == STMT_ASSOCIATE) {
        VEC_EACH (item, &stmt->items)
            note_hidden(walk->scope, (*item)->keyword);
    } else if (stmt->kind == STMT_SELECT_TYPE || stmt->kind == STMT_SELECT_RANK) {
        note_hidden(walk->scope, stmt->value->keyword);
    } else if (stmt->kind == STMT_BLOCK) {
        VEC_EACH (inner, &stmt->specification)
            if ((*inner)->kind == STMT_DECLARE || (*inner)->kind == STMT_USE)
                VEC_EACH (entity, &(*inner)->declaration->entities)
                    note_hidden(walk->scope, entity->name);
    }
    return true;
}

unsigned scope_mentions(Scope *scope, Name name)
{
    if (!scope_names(scope)->has_mentions) {
        scope->names->has_mentions = true;
        MentionWalk walk = {.scope = scope};
        const Visitor visitor = {note_stmt, note_expr, &walk};
        ast_walk_stmts(&visitor, &scope->unit->specification);
        ast_walk_stmts(&visitor, &scope->unit->body);
    }
    return scope_facts(scope, name)->marks;
}
