// gfortran copies an array for a `contiguous` dummy unless its declaration shows it to be contiguous too. The copy is
// not present on the device, and holds the host's stale values. So the run looks first:
//
//   call f(a)      if (.not. warpfort_is_dense(a)) then; call f(a)
//                  else; block; real, pointer, contiguous :: p(:); ...point it at a...; call f(p); end block; end if
//
// The original comes first, since gfortran confines to a block the implicit variables that it first meets there.
#include "host/rewriter.h"

typedef struct Actual {
    const Expr *expr;
    const Term *term;
    const char *pointer;
} Actual;

typedef VEC(Actual) ActualVec;

typedef struct Search {
    Rewriter *rewriter;
    const Stmt *stmt;
    const Expr *call; // in hand; NULL for that of a `call` statement
    ActualVec *actuals;
} Search;

// Which arguments ---------------------------------------------------------------------------------------------------

// A colon for each dimension, then at most one other range without a stride, then only indices.
static bool selects_one_run(const Ref *ref)
{
    bool has_ended = false;
    for (const Subscript *subscript = ref->subscripts; subscript < ref->subscripts + ref->subscript_count;
         subscript++) {
        if (subscript->kind == SUBSCRIPT_RANGE && (has_ended || subscript->stride))
            return false;
        has_ended |= subscript->lower || subscript->upper;
    }
    return true;
}

// An array, or a section of one, whose elements may or may not be adjacent.
static bool is_in_doubt(const Term *term)
{
    if (term->kind != TERM_DESIGNATOR || term->rank <= 0 || !suits_assumed_type(term->type) ||
        !term_can_be_repeated(term))
        return false;
    const Symbol *root = term->designator.symbol, *array = designator_last_symbol(term);
    if (root->kind == SYMBOL_CONSTANT || root->is_volatile || array->selector || array->rank < term->rank)
        return false;
    const bool is_declared_dense = array->is_contiguous || !(array->is_pointer || array->shape == SHAPE_ASSUMED);
    if (term_whole_symbol(term))
        return !is_declared_dense;
    const Ref *last = &VEC_LAST(&term->designator.refs);
    bool has_range = false;
    for (int i = 0; last->kind == REF_SUBSCRIPTS && i < last->subscript_count; i++)
        has_range |= last->subscripts[i].kind == SUBSCRIPT_RANGE;
    return has_range && !(is_declared_dense && selects_one_run(last));
}

static bool is_at(const Term *term, const Term *other)
{
    return term && term->kind == TERM_DESIGNATOR && term->rank == other->rank &&
           designator_last_symbol(term) == designator_last_symbol(other) && term->where.line == other->where.line &&
           term->where.column == other->where.column;
}

// Whether `actual` goes to a contiguous dummy, and to no other: a macro's arguments may share one place.
static bool goes_to_contiguous(const Term *call, const Term *actual)
{
    if (call->kind != TERM_CALL || !call->call.procedure->procedure->has_interface)
        return false;
    const SymbolVec *dummies = &call->call.procedure->procedure->dummies;
    bool is_found = false;
    for (size_t i = 0; i < dummies->count && i < call->call.arguments.count; i++) {
        if (!is_at(call->call.arguments.items[i], actual))
            continue;
        if (!dummies->items[i]->is_contiguous || dummies->items[i]->is_pointer)
            return false;
        is_found = true;
    }
    return is_found;
}

static bool has_other_names(const Symbol *symbol)
{
    return symbol->is_equivalenced || symbol->selector || symbol->cray_pointer;
}

// gfortran would not see that the pointer overlaps what the statement assigns, and might store a part of that too soon.
static bool may_be_assigned(Scope *scope, const Stmt *stmt, const Term *actual)
{
    const Term *target = stmt->kind == STMT_ASSIGN ? resolve_expr(scope, stmt->target) : NULL;
    if (!target || (!target->rank && (type_is_numeric(target->type) || target->type.category == TYPE_LOGICAL)))
        return false;
    if (target->kind != TERM_DESIGNATOR || has_other_names(target->designator.symbol) ||
        has_other_names(actual->designator.symbol))
        return true;
    return target->designator.symbol == actual->designator.symbol &&
           (target->type.category == TYPE_DERIVED || designator_last_symbol(target) == designator_last_symbol(actual));
}

// The callee is resolved only for an argument in doubt, since that may mean reading its module.
static void search_arguments(Rewriter *rewriter, const void *subject)
{
    const Search *search = subject;
    Scope *scope = current_scope(rewriter);
    VEC_EACH (item, search->call ? &search->call->items : &search->stmt->items) {
        const ExprKind kind = (*item)->kind;
        const Term *term =
            kind == EXPR_NAME || kind == EXPR_COMPONENT || kind == EXPR_APPLY ? resolve_expr(scope, *item) : NULL;
        if (term && is_in_doubt(term) && !may_be_assigned(scope, search->stmt, term) &&
            type_declaration(rewriter, term->type, NULL) &&
            goes_to_contiguous(search->call ? resolve_expr(scope, search->call) : resolve_call(scope, search->stmt),
                               term))
            VEC_PUSH(rewriter->arena, search->actuals, (Actual){.expr = *item, .term = term});
    }
}

static bool search_functions(void *context, const Expr *expr)
{
    Search search = *(const Search *)context;
    search.call = expr;
    if (expr->kind == EXPR_APPLY)
        attempt_quietly(search.rewriter, search_arguments, &search);
    return expr->kind != EXPR_IMPLIED_DO;
}

// The new code ------------------------------------------------------------------------------------------------------

// gfortran may copy a pointer's target even for this question, which its true address then shows.
static const char *is_dense(Rewriter *rewriter, const Actual *actual)
{
    const char *text = text_of(rewriter, actual->expr->span);
    if (designator_last_symbol(actual->term)->is_pointer)
        return format(rewriter, "warpfort_is_dense(%s, warpfort_address_of(%s))", text, text);
    return format(rewriter, "warpfort_is_dense(%s)", text);
}

static void pass_in_place(Rewriter *rewriter, const void *subject)
{
    const Search *search = subject;
    const Surround around = surround_action(rewriter, search->stmt, rewriter->nest);
    need_module(rewriter);
    const char *are_dense = ".true.", *place = fresh_name(rewriter, "place");
    VEC_EACH (actual, search->actuals)
        are_dense = format(rewriter, "%s .and. %s", are_dense, is_dense(rewriter, actual));
    rewriter->code = around.before;
    emit(rewriter, "if (.not. (%s)) then", are_dense);
    emit(rewriter, "%s", text_of(rewriter, search->stmt->span));
    emit(rewriter, "else");
    emit(rewriter, "block");
    emit(rewriter, "type(warpfort_place) :: %s", place);
    VEC_EACH (actual, search->actuals) {
        actual->pointer = fresh_name(rewriter, "dense");
        emit(rewriter, "%s, pointer, contiguous :: %s%s", type_declaration(rewriter, actual->term->type, NULL),
             actual->pointer, deferred_shape(rewriter, actual->term->rank));
    }
    VEC_EACH (actual, search->actuals) {
        emit(rewriter, "call warpfort_find_place(%s, %s)", text_of(rewriter, actual->expr->span), place);
        emit(rewriter, "call warpfort_point(%s%%address, %s, %s%%extents(:%d))", place, actual->pointer, place,
             actual->term->rank);
        patch_substitute(&rewriter->patch, actual->expr->span, actual->pointer);
    }
    rewriter->code = around.after;
    emit(rewriter, "end block");
    emit(rewriter, "end if");
    finish_surround(rewriter, &around, true);
}

bool keep_arguments_in_place(Rewriter *rewriter, const Stmt *stmt)
{
    if (stmt->kind != STMT_CALL && (stmt->kind != STMT_ASSIGN || stmt->may_define_function))
        return false;
    ActualVec actuals = {0};
    Search search = {rewriter, stmt, .actuals = &actuals};
    if (stmt->kind == STMT_CALL)
        attempt_quietly(rewriter, search_arguments, &search);
    else
        ast_walk_expr(&(Visitor){.expr = search_functions, .context = &search}, stmt->value);
    if (actuals.count && may_surround(rewriter, stmt))
        attempt_quietly(rewriter, pass_in_place, &search);
    return actuals.count;
}
