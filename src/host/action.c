// Adds code around a simple statement, which may be the action of a one-line `if`:
//
//   10 if (done) return          10 if (done) then; ...; return; ...; end if
#include "host/rewriter.h"

static bool ends_loop(const Nest *nest, uint32_t label)
{
    return label && nest && stmt_is_loop(nest->stmt) && nest->stmt->loop && nest->stmt->loop->end_label == label;
}

Surround surround_action(Rewriter *rewriter, const Stmt *stmt, const Nest *nest)
{
    const bool is_guarded = nest && nest->stmt->kind == STMT_IF && is_empty(nest->stmt->end.span);
    if (is_guarded ? ends_loop(nest->outer, nest->stmt->label) : ends_loop(nest, stmt->label))
        REFUSE(rewriter, stmt->where, "this statement cannot also close a loop: end the loop with 'continue'");
    return (Surround){stmt, is_guarded, ARENA_NEW(rewriter->arena, StringVec), ARENA_NEW(rewriter->arena, StringVec)};
}

void finish_surround(Rewriter *rewriter, const Surround *surround, bool keeps_action)
{
    const Span span = surround->stmt->span;
    const char *action = text_of(rewriter, span);
    Edit *edit = patch_first(&rewriter->patch, span);
    if (surround->is_guarded) {
        patch_substitute(&rewriter->patch, span, " then");
        rewriter->code = &edit->after;
    } else {
        patch_hoist_label(&rewriter->patch, span)->is_dropped = true;
        rewriter->code = &edit->before;
    }
    emit_all(rewriter, surround->before);
    if (keeps_action)
        emit(rewriter, "%s", action);
    emit_all(rewriter, surround->after);
    if (surround->is_guarded)
        emit(rewriter, "end if");
}

bool term_can_be_repeated(const Term *term)
{
    if (!term || term->kind == TERM_CONSTANT)
        return true;
    if (term->kind == TERM_CALL)
        return false;
    if (term->kind != TERM_DESIGNATOR) {
        VEC_EACH (argument, &term->arguments)
            if (!term_can_be_repeated(*argument))
                return false;
        return term_can_be_repeated(term->left) && term_can_be_repeated(term->right);
    }
    VEC_EACH (ref, &term->designator.refs)
        for (int i = 0; ref->kind == REF_SUBSCRIPTS && i < ref->subscript_count; i++) {
            const Subscript *subscript = &ref->subscripts[i];
            if (subscript->kind == SUBSCRIPT_VECTOR || !term_can_be_repeated(subscript->lower) ||
                !term_can_be_repeated(subscript->upper) || !term_can_be_repeated(subscript->stride))
                return false;
        }
    return true;
}

bool may_surround(Rewriter *rewriter, const Stmt *stmt)
{
    for (const Nest *nest = rewriter->nest; nest; nest = nest->outer) {
        const StmtKind kind = nest->stmt->kind;
        if (kind == STMT_DO_CONCURRENT || kind == STMT_FORALL || kind == STMT_WHERE ||
            (kind == STMT_CONSTRUCT && nest->stmt->directive->leaves & (OMP_WORKSHARE | OMP_ATOMIC)))
            return false;
    }
    VEC_EACH (item, &stmt->items)
        if ((*item)->kind == EXPR_LABEL)
            return false;
    return !in_pure_procedure(rewriter) && !patch_first(&rewriter->patch, stmt->span)->is_dropped;
}
