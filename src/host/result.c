// nvfortran has a function store an array result straight into a dummy that is assigned it, so a function whose kernels
// define the result finds it present. gfortran goes through a temporary, which would leave the device's copy stale. It
// does not for an associate name:
//
//   x = f(y)       if (.not. warpfort_is_mapped(x)) then; x = f(y)
//                  else; associate (r => x); r = f(y); end associate; end if
#include "host/rewriter.h"

// Whether the function can reach it only as its result, and assigning cannot reallocate it.
static bool is_own_dummy_array(const Rewriter *rewriter, const Term *target)
{
    const Unit *unit = rewriter->state->unit;
    if (target->kind != TERM_DESIGNATOR || target->rank <= 0 || !term_can_be_repeated(target))
        return false;
    const Symbol *root = target->designator.symbol, *whole = term_whole_symbol(target);
    return root->is_dummy && root->intent != INTENT_OUT && !term_designates_target(target) &&
           root->owner->unit == unit && !unit->contains.count && !(whole && whole->is_allocatable);
}

// An associate name could be another way to the dummy.
static bool is_inside_association(const Rewriter *rewriter)
{
    const Nest *nest = rewriter->nest;
    while (nest && nest->stmt->kind != STMT_ASSOCIATE && nest->stmt->kind != STMT_SELECT_TYPE &&
           nest->stmt->kind != STMT_SELECT_RANK)
        nest = nest->outer;
    return nest != NULL;
}

static void assign_in_place(Rewriter *rewriter, const void *subject)
{
    const Stmt *stmt = subject;
    Scope *scope = current_scope(rewriter);
    const Term *target = resolve_expr(scope, stmt->target);
    if (!is_own_dummy_array(rewriter, target) ||
        !(type_is_numeric(target->type) || target->type.category == TYPE_LOGICAL))
        return;
    NameSearch use = {.name = target->designator.spelling};
    ast_walk_expr(&(Visitor){.expr = ast_find_name, .context = &use}, stmt->value);
    const Term *call = use.found ? NULL : resolve_expr(scope, stmt->value);
    if (!call || call->kind != TERM_CALL || !call->rank || call->call.procedure->procedure->is_elemental ||
        !type_same(call->type, target->type) || is_inside_association(rewriter) || !may_surround(rewriter, stmt))
        return;
    const Surround around = surround_action(rewriter, stmt, rewriter->nest);
    const char *variable = text_of(rewriter, stmt->target->span), *result = fresh_name(rewriter, "result");
    need_module(rewriter);
    rewriter->code = around.before;
    emit(rewriter, "if (.not. warpfort_is_mapped(%s)) then", variable);
    emit(rewriter, "%s", text_of(rewriter, stmt->span));
    emit(rewriter, "else");
    emit(rewriter, "associate (%s => %s)", result, variable);
    patch_substitute(&rewriter->patch, stmt->target->span, result);
    rewriter->code = around.after;
    emit(rewriter, "end associate");
    emit(rewriter, "end if");
    finish_surround(rewriter, &around, true);
}

void keep_result_in_place(Rewriter *rewriter, const Stmt *stmt)
{
    if (stmt->kind == STMT_ASSIGN && !stmt->may_define_function && stmt->value->kind == EXPR_APPLY)
        attempt_quietly(rewriter, assign_in_place, stmt);
}
