// Decides what `a`, `a(...)` and `a%b(...)` are: a variable's part, a function's call, or a constructor.
#include "resolve/names.h"

#include <string.h>

static bool is_substring(const ExprVec *items)
{
    return items->count == 1 && items->items[0]->kind == EXPR_RANGE;
}

static bool applies_to_data(Scope *scope, const Expr *apply)
{
    const Meaning *meaning = lookup(scope, apply->left->name, apply->where);
    if (!meaning)
        return is_substring(&apply->items);
    if (!meaning->symbol || meaning->specifics.count)
        return false;
    const Symbol *symbol = symbol_complete(meaning->symbol);
    return (symbol->kind == SYMBOL_VARIABLE || symbol->kind == SYMBOL_CONSTANT) &&
           (symbol->rank || is_substring(&apply->items));
}

static Subscript resolve_subscript(Scope *scope, const Expr *item)
{
    if (item->kind == EXPR_RANGE) {
        Subscript range = {.kind = SUBSCRIPT_RANGE, .lower = resolve_integer(scope, item->left, 0)};
        range.upper = resolve_integer(scope, item->right, 0);
        range.stride = resolve_integer(scope, item->step, 0);
        return range;
    }
    const Term *index = resolve_integer(scope, item, 1);
    return (Subscript){.kind = index->rank ? SUBSCRIPT_VECTOR : SUBSCRIPT_INDEX, .lower = index};
}

static void add_parentheses(Scope *scope, Term *term, const ExprVec *items)
{
    Resolver *resolver = scope->resolver;
    Subscript *subscripts = ARENA_ARRAY(resolver->arena, Subscript, items->count);
    for (size_t i = 0; i < items->count; i++)
        subscripts[i] = resolve_subscript(scope, items->items[i]);
    if (!designator_takes_subscripts(term) && is_substring(items))
        designator_add_substring(resolver, term, subscripts->lower, subscripts->upper);
    else
        designator_add_subscripts(resolver, term, subscripts, (int)items->count);
}

Term *resolve_designator(Scope *scope, const Expr *expr)
{
    Resolver *resolver = scope->resolver;
    if (expr->kind == EXPR_NAME) {
        Symbol *symbol = resolve_name(scope, expr->name, expr->where);
        if (symbol->kind != SYMBOL_VARIABLE && symbol->kind != SYMBOL_CONSTANT)
            resolve_fail(resolver, expr->where, "'%s' cannot be used as a value", expr->name);
        return designator_new(resolver, symbol, expr->name, expr->where);
    }
    if (expr->kind == EXPR_STRING)
        return designator_of_constant(resolver, resolve_operand(scope, expr));
    if (expr->kind == EXPR_COINDEX)
        resolve_fail(resolver, expr->where, "coarrays are not supported");
    if (expr->kind != EXPR_APPLY && expr->kind != EXPR_COMPONENT)
        resolve_fail(resolver, expr->where, "a variable is needed here");
    Term *term = resolve_designator(scope, expr->left);
    if (expr->kind == EXPR_COMPONENT)
        designator_add_component(resolver, term, expr->name);
    else
        add_parentheses(scope, term, &expr->items);
    return term;
}

static const Term *resolve_lone_name(Scope *scope, const Expr *expr)
{
    Symbol *symbol = resolve_name(scope, expr->name, expr->where);
    if (symbol->kind != SYMBOL_PROCEDURE)
        return designator_finish(scope->resolver, resolve_designator(scope, expr));
    Term *term = designator_new(scope->resolver, symbol, expr->name, expr->where);
    term->kind = TERM_PROCEDURE;
    return term;
}

static const Term *resolve_component(Scope *scope, const Expr *expr)
{
    Resolver *resolver = scope->resolver;
    Term *term = resolve_designator(scope, expr->left);
    if (term->type.kind && (!strcmp(expr->name, "kind") || !strcmp(expr->name, "len"))) {
        Actual argument = {.value = designator_finish(resolver, term)};
        return term_intrinsic(resolver, expr->name, &(ActualVec){.items = &argument, .count = 1}, expr->where);
    }
    designator_add_component(resolver, term, expr->name);
    return designator_finish(resolver, term);
}

static bool names_procedure(Derived *derived, Name name)
{
    for (Derived *level = derived; level; level = level->parent) {
        const Symbol *component = derived_own_component(level, name);
        if (component)
            return component->kind == SYMBOL_PROCEDURE;
    }
    return derived_find_binding(derived, name) != NULL;
}

static const Term *resolve_applied_component(Scope *scope, const Expr *expr)
{
    const Name name = expr->left->name;
    Term *term = resolve_designator(scope, expr->left->left);
    if (names_procedure(term->type.derived, name))
        return resolve_bound_call(scope, term, name, &expr->items, false);
    designator_add_component(scope->resolver, term, name);
    add_parentheses(scope, term, &expr->items);
    return designator_finish(scope->resolver, term);
}

const Term *resolve_reference(Scope *scope, const Expr *expr)
{
    if (expr->kind == EXPR_NAME)
        return resolve_lone_name(scope, expr);
    if (expr->kind == EXPR_COMPONENT)
        return resolve_component(scope, expr);
    if (expr->kind == EXPR_APPLY && expr->left->kind == EXPR_COMPONENT)
        return resolve_applied_component(scope, expr);
    if (expr->kind == EXPR_APPLY && expr->left->kind == EXPR_NAME) {
        if (*expr->left->name == '%')
            resolve_fail(scope->resolver, expr->where, "%s is not supported", expr->left->name);
        if (!applies_to_data(scope, expr))
            return resolve_named_call(scope, expr->left, &expr->items, false);
    }
    return designator_finish(scope->resolver, resolve_designator(scope, expr));
}
