#include "lower/overlap.h"

#include "lower/array.h"
#include "lower/terms.h"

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
        if (may_rejoin && !ref_same(x, y))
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
    return value == target ? term_any_subscript(target, reads_other_iteration, &(Iteration){target, indices})
                           : term_any(value, reads_other_iteration, &(Iteration){target, indices});
}
