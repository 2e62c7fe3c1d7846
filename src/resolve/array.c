// Array constructors as written, and their implied dos.
#include "resolve/names.h"

static ImpliedDo resolve_control(Scope *scope, Scope *inner, const Expr *loop)
{
    Resolver *resolver = scope->resolver;
    ImpliedDo control = {.index = symbol_complete(scope_add_index(inner, loop->name, loop->type, loop->where))};
    const Type type = control.index->type;
    if (type.category != TYPE_INTEGER)
        resolve_fail(resolver, loop->where, "the index '%s' is not an integer", loop->name);
    control.first = term_convert(resolver, resolve_integer(scope, loop->left, 0), type);
    control.last = term_convert(resolver, resolve_integer(scope, loop->right, 0), type);
    control.step = loop->step ? term_convert(resolver, resolve_integer(scope, loop->step, 0), type)
                              : constant_of_integer(resolver, type, 1, loop->where);
    return control;
}

bool unroll_implied_do(Scope *scope, const Expr *loop, bool (*visit)(Scope *, const Expr *, void *), void *context)
{
    Resolver *resolver = scope->resolver;
    if (resolver->iterations_left <= 0)
        return false;
    resolver->iterations_left--;
    Scope *inner = scope_open(scope);
    const ImpliedDo control = resolve_control(scope, inner, loop);
    const int64_t count = implied_do_trips(&control);
    if (count < 0 || count > resolver->iterations_left)
        return false;
    resolver->iterations_left -= count;
    control.index->kind = SYMBOL_CONSTANT;
    for (int64_t i = 0; i < count; i++) {
        const int64_t index = constant_integer(control.first, 0) + i * constant_integer(control.step, 0);
        control.index->source->value = constant_of_integer(resolver, control.index->type, index, loop->where);
        VEC_EACH (item, &loop->items)
            if (!visit(inner, *item, context))
                return false;
    }
    return true;
}

static bool add_constant(Scope *scope, const Expr *item, void *context)
{
    if (item->kind == EXPR_IMPLIED_DO)
        return unroll_implied_do(scope, item, add_constant, context);
    const Term *term = resolve_operand(scope, item);
    VEC_PUSH(scope->resolver->arena, (TermVec *)context, term);
    return term_is_constant(term);
}

static void add_items(Scope *scope, const ExprVec *items, TermVec *terms);

static const Term *resolve_loop(Scope *scope, const Expr *loop)
{
    Scope *inner = scope_open(scope);
    Term *term = term_new(scope->resolver, TERM_IMPLIED_DO, type_of(TYPE_NONE, 0), loop->where);
    term->loop = resolve_control(scope, inner, loop);
    add_items(inner, &loop->items, &term->arguments);
    return term;
}

static void add_items(Scope *scope, const ExprVec *items, TermVec *terms)
{
    VEC_EACH (item, items) {
        const size_t before = terms->count;
        const bool is_loop = (*item)->kind == EXPR_IMPLIED_DO;
        // A loop of no iterations is kept, since it may be all that gives the type.
        if (is_loop && add_constant(scope, *item, terms) && terms->count > before)
            continue;
        terms->count = before;
        VEC_PUSH(scope->resolver->arena, terms, is_loop ? resolve_loop(scope, *item) : resolve_operand(scope, *item));
    }
}

const Term *resolve_array(Scope *scope, const Expr *expr)
{
    TermVec terms = {0};
    add_items(scope, &expr->items, &terms);
    if (!expr->type)
        return term_array(scope->resolver, NULL, &terms, expr->where);
    const Type type = resolve_type(scope, expr->type, expr->where, NULL);
    if (type.category == TYPE_CHARACTER && type.length == UNKNOWN_LENGTH)
        resolve_fail(scope->resolver, expr->where, "a constructor's character length must be a constant here");
    return term_array(scope->resolver, &type, &terms, expr->where);
}
