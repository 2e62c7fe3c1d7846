// Branches and data regions. The runtime keeps a stack of open directives, so whatever leaves one must end it: a
// `return` is made to, and any other branch across its edge is refused, as both specifications demand.
#include "host/rewriter.h"

#include <stdlib.h>

static const Stmt *innermost_data_region(const Rewriter *rewriter)
{
    for (const Nest *nest = rewriter->nest; nest; nest = nest->outer)
        if (nest->is_data_region)
            return nest->stmt;
    return NULL;
}

void note_label(Rewriter *rewriter, uint32_t label)
{
    if (label)
        VEC_PUSH(rewriter->arena, &rewriter->state->labels,
                 (LabelUse){.label = label, .region = innermost_data_region(rewriter)});
}

static void note_branch(Rewriter *rewriter, uint32_t label, Location where)
{
    VEC_PUSH(rewriter->arena, &rewriter->state->branches, (LabelUse){label, innermost_data_region(rewriter), where});
}

static void note_label_argument(Rewriter *rewriter, const Expr *expr)
{
    if (expr && (expr->kind == EXPR_INTEGER || expr->kind == EXPR_LABEL))
        note_branch(rewriter, (uint32_t)strtoul(expr->name, NULL, 10), expr->where);
}

static void report_crossing(Rewriter *rewriter, Location where, const Stmt *region)
{
    diag_error(rewriter->diagnostics, where, "this branch crosses the edge of a '%s' construct",
               region->directive->name);
    diag_note(rewriter->diagnostics, region->where, "the construct starts here");
}

static bool is_loop(const Stmt *stmt)
{
    return stmt->kind == STMT_DO || stmt->kind == STMT_DO_WHILE || stmt->kind == STMT_DO_CONCURRENT;
}

static void check_exit(Rewriter *rewriter, const Stmt *stmt)
{
    for (const Nest *nest = rewriter->nest; nest; nest = nest->outer) {
        if (nest->is_data_region) {
            report_crossing(rewriter, stmt->where, nest->stmt);
            return;
        }
        if (stmt->name ? nest->stmt->name == stmt->name : is_loop(nest->stmt))
            return;
    }
}

static bool ends_loop(const Nest *nest, uint32_t label)
{
    return label && nest && is_loop(nest->stmt) && nest->stmt->loop && nest->stmt->loop->end_label == label;
}

static void end_directives_before(Rewriter *rewriter, const Stmt *stmt)
{
    size_t open = rewriter->state->has_declare_region;
    for (const Nest *nest = rewriter->nest; nest; nest = nest->outer) {
        if (nest->is_data_region && nest->closing.count > 1) { // it has aliases to undo
            report_crossing(rewriter, stmt->where, nest->stmt);
            return;
        }
        open += nest->is_data_region;
    }
    if (!open)
        return;
    const Nest *nest = rewriter->nest;
    const Stmt *guard = nest && nest->stmt->kind == STMT_IF && is_empty(nest->stmt->end.span) ? nest->stmt : NULL;
    if (guard && ends_loop(nest->outer, guard->label)) {
        diag_error(rewriter->diagnostics, stmt->where, "a 'return' that ends a data region cannot also close a loop");
        return;
    }
    Edit *edit = patch_hoist_label(&rewriter->patch, stmt->span);
    rewriter->code = &edit->before;
    if (guard)
        emit(rewriter, "if (%s) then", text_of(rewriter, nest->arm->condition->span));
    while (open--)
        emit(rewriter, "call warpfort_end()");
    if (guard) {
        emit(rewriter, "%s", text_of(rewriter, stmt->span));
        emit(rewriter, "end if");
        edit->is_dropped = true;
    }
}

void note_branches(Rewriter *rewriter, const Stmt *stmt)
{
    static const char *const label_controls[] = {"err", "end", "eor"};
    note_label(rewriter, stmt->label);
    switch (stmt->kind) {
    case STMT_GOTO:
    case STMT_COMPUTED_GOTO:
    case STMT_ASSIGNED_GOTO:
    case STMT_ARITHMETIC_IF:
        for (size_t i = 0; i < stmt->labels.count; i++)
            note_branch(rewriter, stmt->labels.items[i], stmt->where);
        break;
    case STMT_IO:
        for (size_t i = 0; i < COUNT_OF(label_controls); i++)
            note_label_argument(rewriter, expr_find_keyword(&stmt->controls, label_controls[i]));
        break;
    case STMT_CALL:
        for (size_t i = 0; i < stmt->items.count; i++)
            if (stmt->items.items[i]->kind == EXPR_LABEL)
                note_label_argument(rewriter, stmt->items.items[i]);
        break;
    case STMT_EXIT:
    case STMT_CYCLE:
        check_exit(rewriter, stmt);
        break;
    case STMT_RETURN:
        end_directives_before(rewriter, stmt);
        break;
    default:
        break;
    }
}

static int compare_labels(const void *left, const void *right)
{
    const LabelUse *a = left, *b = right;
    return a->label < b->label ? -1 : a->label > b->label;
}

void check_branches(Rewriter *rewriter)
{
    UnitState *state = rewriter->state;
    if (!state->has_data_region || !state->labels.count)
        return;
    qsort(state->labels.items, state->labels.count, sizeof(LabelUse), compare_labels);
    VEC_EACH (branch, &state->branches) {
        const LabelUse *label =
            bsearch(branch, state->labels.items, state->labels.count, sizeof(LabelUse), compare_labels);
        if (label && label->region != branch->region)
            report_crossing(rewriter, branch->where, branch->region ? branch->region : label->region);
    }
}
