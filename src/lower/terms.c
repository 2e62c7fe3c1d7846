#include "lower/terms.h"

#include <string.h>

typedef struct Walk {
    TermTest *visit;
    void *context;
    Arena arena;
    Map functions; // the statement functions visited so far
} Walk;

static bool walk_term(Walk *walk, const Term *term);

static bool walk_terms(Walk *walk, const TermVec *terms)
{
    VEC_EACH (term, terms)
        if (walk_term(walk, *term))
            return true;
    return false;
}

static bool walk_subscripts(Walk *walk, const Term *designator)
{
    VEC_EACH (ref, &designator->designator.refs) {
        if (walk_term(walk, ref->lower) || walk_term(walk, ref->upper))
            return true;
        for (int d = 0; d < ref->subscript_count; d++) {
            const Subscript *each = &ref->subscripts[d];
            if (walk_term(walk, each->lower) || walk_term(walk, each->upper) || walk_term(walk, each->stride))
                return true;
        }
    }
    return false;
}

static bool walk_call(Walk *walk, const Call *call)
{
    const Term *body = call->procedure->procedure->value;
    if (walk_terms(walk, &call->arguments))
        return true;
    if (!body || map_get(&walk->functions, body))
        return false;
    map_put(&walk->arena, &walk->functions, body, body);
    return walk_term(walk, body);
}

static bool walk_term(Walk *walk, const Term *term)
{
    if (!term)
        return false;
    if (walk->visit(term, walk->context))
        return true;
    if (term->kind == TERM_DESIGNATOR)
        return walk_subscripts(walk, term);
    if (term->kind == TERM_CALL)
        return walk_call(walk, &term->call);
    const ImpliedDo *loop = term->kind == TERM_IMPLIED_DO ? &term->loop : NULL;
    if (loop && (walk_term(walk, loop->first) || walk_term(walk, loop->last) || walk_term(walk, loop->step)))
        return true;
    return walk_term(walk, term->left) || walk_term(walk, term->right) || walk_terms(walk, &term->arguments);
}

static bool search(bool (*start)(Walk *, const Term *), const Term *term, TermTest *visit, void *context)
{
    Walk walk = {.visit = visit, .context = context};
    const bool is_found = start(&walk, term);
    arena_free(&walk.arena);
    return is_found;
}

bool term_any(const Term *term, TermTest *visit, void *context)
{
    return search(walk_term, term, visit, context);
}

bool term_any_subscript(const Term *designator, TermTest *visit, void *context)
{
    return search(walk_subscripts, designator, visit, context);
}

static bool same_terms(const TermVec *a, const TermVec *b)
{
    for (size_t i = 0; i < a->count && a->count == b->count; i++)
        if (!term_same(a->items[i], b->items[i]))
            return false;
    return a->count == b->count;
}

bool ref_same(const Ref *a, const Ref *b)
{
    if (a->kind != b->kind || a->component != b->component || a->subscript_count != b->subscript_count)
        return false;
    for (int d = 0; d < a->subscript_count; d++) {
        const Subscript *x = &a->subscripts[d], *y = &b->subscripts[d];
        if (x->kind != y->kind || !term_same(x->lower, y->lower) || !term_same(x->upper, y->upper) ||
            !term_same(x->stride, y->stride))
            return false;
    }
    return term_same(a->lower, b->lower) && term_same(a->upper, b->upper);
}

bool term_same(const Term *a, const Term *b)
{
    if (!a || !b)
        return a == b;
    if (a->kind != b->kind || !type_same(a->type, b->type))
        return false;
    switch (a->kind) {
    case TERM_CONSTANT:
        return a->constant.byte_count == b->constant.byte_count &&
               (!a->constant.byte_count ||
                !memcmp(a->constant.bytes, b->constant.bytes, (size_t)a->constant.byte_count));
    case TERM_DESIGNATOR:
        if (a->designator.symbol != b->designator.symbol || a->designator.refs.count != b->designator.refs.count)
            return false;
        for (size_t i = 0; i < a->designator.refs.count; i++)
            if (!ref_same(&a->designator.refs.items[i], &b->designator.refs.items[i]))
                return false;
        return true;
    case TERM_CALL:
        return a->call.procedure == b->call.procedure && same_terms(&a->call.arguments, &b->call.arguments);
    case TERM_IMPLIED_DO:
        return false;
    default:
        return a->operation == b->operation && a->intrinsic == b->intrinsic && term_same(a->left, b->left) &&
               term_same(a->right, b->right) && same_terms(&a->arguments, &b->arguments);
    }
}
