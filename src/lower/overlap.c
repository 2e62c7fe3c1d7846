#include "lower/overlap.h"

#include "lower/array.h"

#include <string.h>

static bool any_of(const TermVec *terms, TermTest *visit, void *context)
{
    VEC_EACH (term, terms)
        if (term_any(*term, visit, context))
            return true;
    return false;
}

static bool any_in_refs(const Designator *designator, TermTest *visit, void *context)
{
    VEC_EACH (ref, &designator->refs) {
        if (term_any(ref->lower, visit, context) || term_any(ref->upper, visit, context))
            return true;
        for (const Subscript *each = ref->subscripts; each && each < ref->subscripts + ref->subscript_count; each++)
            if (term_any(each->lower, visit, context) || term_any(each->upper, visit, context) ||
                term_any(each->stride, visit, context))
                return true;
    }
    return false;
}

bool term_any(const Term *term, TermTest *visit, void *context)
{
    if (!term)
        return false;
    if (visit(term, context))
        return true;
    if (term->kind == TERM_DESIGNATOR)
        return any_in_refs(&term->designator, visit, context);
    if (term->kind == TERM_CALL)
        return any_of(&term->call.arguments, visit, context) ||
               term_any(term->call.procedure->procedure->value, visit, context);
    if (term->kind == TERM_IMPLIED_DO &&
        (term_any(term->loop.first, visit, context) || term_any(term->loop.last, visit, context) ||
         term_any(term->loop.step, visit, context)))
        return true;
    return term_any(term->left, visit, context) || term_any(term->right, visit, context) ||
           any_of(&term->arguments, visit, context);
}

static bool same_terms(const TermVec *a, const TermVec *b)
{
    for (size_t i = 0; i < a->count && a->count == b->count; i++)
        if (!term_same(a->items[i], b->items[i]))
            return false;
    return a->count == b->count;
}

static bool same_ref(const Ref *a, const Ref *b)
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
            if (!same_ref(&a->designator.refs.items[i], &b->designator.refs.items[i]))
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

// An integer as a term, which may be NULL, plus a constant.
typedef struct Offset {
    const Term *base;
    int64_t constant;
} Offset;

static Offset offset_of(const Term *term)
{
    int64_t constant;
    if (term_integer_value(term, &constant))
        return (Offset){NULL, constant};
    if (term->kind == TERM_BINARY && term_integer_value(term->right, &constant) && constant != INT64_MIN) {
        if (term->operation == OPERATION_ADD || term->operation == OPERATION_SUBTRACT)
            return (Offset){term->left, term->operation == OPERATION_ADD ? constant : -constant};
    }
    return (Offset){term, 0};
}

static bool is_below(const Term *a, const Term *b)
{
    if (!a || !b)
        return false;
    const Offset x = offset_of(a), y = offset_of(b);
    return term_same(x.base, y.base) && x.constant < y.constant;
}

static bool subscripts_are_apart(const Subscript *a, const Subscript *b)
{
    if (a->stride || b->stride || a->kind == SUBSCRIPT_VECTOR || b->kind == SUBSCRIPT_VECTOR)
        return false;
    const Term *a_last = a->kind == SUBSCRIPT_RANGE ? a->upper : a->lower;
    const Term *b_last = b->kind == SUBSCRIPT_RANGE ? b->upper : b->lower;
    return is_below(a_last, b->lower) || is_below(b_last, a->lower);
}

// Two scalar subscripts are in step: they pick the same plane, or different ones.
static bool subscripts_are_in_step(const Subscript *a, const Subscript *b)
{
    if (a->kind != b->kind || a->kind == SUBSCRIPT_VECTOR)
        return false;
    return a->kind == SUBSCRIPT_INDEX || (term_same(a->lower, b->lower) && term_same(a->stride, b->stride));
}

static bool starts_at_corner(const Ref *ref)
{
    for (int d = 0; d < ref->subscript_count; d++)
        if (ref->subscripts[d].kind != SUBSCRIPT_RANGE || ref->subscripts[d].lower || ref->subscripts[d].stride)
            return false;
    return ref->kind == REF_SUBSCRIPTS;
}

typedef enum Relation {
    RELATION_DISJOINT,
    RELATION_IN_STEP, // elements with different indices are disjoint
    RELATION_UNKNOWN,
} Relation;

static bool has_pointer_from(const Designator *designator, size_t first_ref)
{
    for (size_t i = first_ref; i < designator->refs.count; i++)
        if (designator->refs.items[i].kind == REF_COMPONENT && designator->refs.items[i].component->is_pointer)
            return true;
    return false;
}

// With `is_fixed` false, subscripts differ from one evaluation to the next, and prove nothing.
static Relation relate_paths(const Designator *a, const Designator *b, bool is_fixed)
{
    Relation relation = RELATION_IN_STEP;
    size_t i = 0, j = 0;
    for (;; i++, j++) {
        const Ref *x = i < a->refs.count ? &a->refs.items[i] : NULL, *y = j < b->refs.count ? &b->refs.items[j] : NULL;
        const bool x_picks = x && x->kind == REF_SUBSCRIPTS, y_picks = y && y->kind == REF_SUBSCRIPTS;
        if (x_picks != y_picks) {
            relation = starts_at_corner(x_picks ? x : y) ? relation : RELATION_UNKNOWN;
            *(x_picks ? &j : &i) -= 1; // the other names the whole array, and stays where it is
            continue;
        }
        if (!x || !y || x->kind != y->kind || x->kind == REF_SUBSTRING)
            return x || y ? RELATION_UNKNOWN : relation;
        const bool may_rejoin = has_pointer_from(a, i) || has_pointer_from(b, j);
        if (x->component != y->component)
            return may_rejoin ? RELATION_UNKNOWN : RELATION_DISJOINT;
        if (may_rejoin && !same_ref(x, y))
            return RELATION_UNKNOWN;
        for (int d = 0; d < x->subscript_count; d++) {
            if (is_fixed && subscripts_are_apart(&x->subscripts[d], &y->subscripts[d]))
                return RELATION_DISJOINT;
            if (!subscripts_are_in_step(&x->subscripts[d], &y->subscripts[d]))
                relation = RELATION_UNKNOWN;
        }
    }
}

// How a designator can be reached by other names.
typedef struct Exposure {
    const Symbol *root; // behind any associate names
    bool is_indirect;   // it may lie in any target
    bool is_target;
} Exposure;

static Exposure exposure_of(const Term *term)
{
    const Symbol *root = term->designator.symbol;
    Exposure exposure = {root, root->is_pointer || root->cray_pointer || (root->is_dummy && root->is_target),
                         root->is_target};
    if (root->selector && root->selector->kind == TERM_DESIGNATOR)
        exposure = exposure_of(root->selector);
    exposure.is_indirect |= has_pointer_from(&term->designator, 0);
    exposure.is_target |= exposure.is_indirect;
    return exposure;
}

static Relation relate(const Term *a, const Term *b, bool is_fixed)
{
    if (a->designator.symbol == b->designator.symbol)
        return relate_paths(&a->designator, &b->designator, is_fixed);
    const Exposure x = exposure_of(a), y = exposure_of(b);
    if (x.root == y.root || (x.root->is_equivalenced && y.root->is_equivalenced) || x.root->cray_pointer ||
        y.root->cray_pointer)
        return RELATION_UNKNOWN;
    const bool types_differ = type_is_numeric(a->type) && type_is_numeric(b->type) && a->type.kind != b->type.kind;
    const bool may_meet = (x.is_indirect && y.is_target) || (y.is_indirect && x.is_target);
    return may_meet && !types_differ ? RELATION_UNKNOWN : RELATION_DISJOINT;
}

// Whether a procedure could read the target without being passed it.
static bool call_may_read(const Term *call, const Term *target)
{
    const Exposure exposure = exposure_of(target);
    const Symbol *root = exposure.root;
    return call->call.procedure->procedure->kind == PROCEDURE_INTERNAL || root->module || root->is_in_common ||
           exposure.is_indirect;
}

static bool reads_late(Lowering *self, const Term *target, const Term *parent, const Term *value, bool in_step)
{
    if (!value)
        return false;
    if (value->kind == TERM_INTRINSIC && value->intrinsic == INTRINSIC_TRIM)
        return reads_late(self, target, NULL, value->arguments.items[0], false);
    if (value->kind == TERM_CALL && value->call.procedure->procedure->result->is_pointer)
        return exposure_of(target).is_target;
    if (!value->rank && !term_is_read_late(parent, value))
        return false;
    if (value->kind == TERM_DESIGNATOR) {
        const Relation relation = relate(target, value, true);
        return relation == RELATION_UNKNOWN ||
               (relation == RELATION_IN_STEP && !(in_step && value->rank == target->rank));
    }
    if (!term_is_computed_by_element(value))
        return false;
    if (value->kind == TERM_CALL && call_may_read(value, target))
        return true;
    const TermVec operands = term_operands(self->arena, value);
    VEC_EACH (operand, &operands)
        if (reads_late(self, target, value, *operand, in_step && term_is_elemental(value)))
            return true;
    return false;
}

bool overlaps_by_element(Lowering *self, const Term *target, const Term *value, bool in_step)
{
    return reads_late(self, target, NULL, value, in_step);
}

typedef struct Iteration {
    const Term *target;
    const SymbolVec *indices;
} Iteration;

// Whether the two designators, of one array, have the index as the same subscript.
static bool share_index(const Designator *a, const Designator *b, const Symbol *index)
{
    for (size_t i = 0; i < a->refs.count && i < b->refs.count; i++) {
        const Ref *x = &a->refs.items[i], *y = &b->refs.items[i];
        if (x->kind != y->kind || x->component != y->component)
            return false;
        for (int d = 0; d < x->subscript_count && !has_pointer_from(a, i); d++)
            if (x->subscripts[d].kind == SUBSCRIPT_INDEX && y->subscripts[d].kind == SUBSCRIPT_INDEX &&
                term_whole_symbol(x->subscripts[d].lower) == index &&
                term_whole_symbol(y->subscripts[d].lower) == index)
                return true;
    }
    return false;
}

static bool reads_other_iteration(const Term *term, void *context)
{
    const Iteration *iteration = context;
    const Term *target = iteration->target;
    if (term->kind == TERM_CALL)
        return call_may_read(term, target);
    if (term->kind != TERM_DESIGNATOR || relate(target, term, false) == RELATION_DISJOINT)
        return false;
    if (term->designator.symbol != target->designator.symbol)
        return true;
    VEC_EACH (index, iteration->indices)
        if (!share_index(&target->designator, &term->designator, *index))
            return true;
    return false;
}

bool overlaps_by_iteration(const Term *target, const Term *value, const SymbolVec *indices)
{
    return value == target ? any_in_refs(&target->designator, reads_other_iteration, &(Iteration){target, indices})
                           : term_any(value, reads_other_iteration, &(Iteration){target, indices});
}
