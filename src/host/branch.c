// Branches and data regions. The runtime keeps a stack of open directives, so whatever leaves one must end it. As under
// nvfortran, `return`, `exit`, `cycle` and a plain `go to` do so; any other branch across the edge is refused.
#include "host/rewriter.h"

#include <stdlib.h>

static const Nest *innermost_data_region(const Nest *nest)
{
    while (nest && !nest->is_data_region)
        nest = nest->outer;
    return nest;
}

void note_label(Rewriter *rewriter, uint32_t label)
{
    if (label)
        VEC_PUSH(rewriter->arena, &rewriter->state->labels, (LabelUse){.label = label, .nest = rewriter->nest});
}

static void note_branch(Rewriter *rewriter, const Stmt *stmt, uint32_t label)
{
    VEC_PUSH(rewriter->arena, &rewriter->state->branches, (LabelUse){label, rewriter->nest, stmt});
}

static void note_label_argument(Rewriter *rewriter, const Stmt *stmt, const Expr *expr)
{
    if (expr && (expr->kind == EXPR_INTEGER || expr->kind == EXPR_LABEL))
        note_branch(rewriter, stmt, (uint32_t)strtoul(expr->name, NULL, 10));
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
        VEC_EACH (label, &stmt->labels)
            note_branch(rewriter, stmt, *label);
        break;
    case STMT_IO:
        for (size_t i = 0; i < COUNT_OF(label_controls); i++)
            note_label_argument(rewriter, stmt, expr_find_keyword(&stmt->controls, label_controls[i]));
        break;
    case STMT_CALL:
        VEC_EACH (item, &stmt->items)
            if ((*item)->kind == EXPR_LABEL)
                note_label_argument(rewriter, stmt, *item);
        break;
    case STMT_EXIT:
    case STMT_CYCLE:
    case STMT_RETURN:
        note_branch(rewriter, stmt, 0);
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

// The construct around the place where a branch arrives. A branch that leads nowhere is for gfortran to report.
static const Nest *destination_of(const UnitState *state, const LabelUse *branch)
{
    const Stmt *stmt = branch->stmt;
    if (stmt->kind == STMT_RETURN)
        return NULL;
    if (stmt->kind == STMT_EXIT || stmt->kind == STMT_CYCLE) {
        for (const Nest *nest = branch->nest; nest; nest = nest->outer)
            if (stmt->name ? nest->stmt->name == stmt->name : stmt_is_loop(nest->stmt))
                return nest->outer;
        return branch->nest;
    }
    const LabelUse *label =
        state->labels.count ? bsearch(branch, state->labels.items, state->labels.count, sizeof *label, compare_labels)
                            : NULL;
    return label ? label->nest : branch->nest;
}

static _Noreturn void refuse_crossing(Rewriter *rewriter, const LabelUse *branch, const char *verb, const Nest *region)
{
    const Stmt *construct = region->stmt;
    REFUSE(rewriter, branch->stmt->where, "this branch cannot %s the '%s' construct that starts at line %u", verb,
           construct->kind == STMT_BLOCK ? "block" : construct->directive->name, construct->where.line);
}

static size_t count_regions_left(Rewriter *rewriter, const LabelUse *branch)
{
    const StmtKind kind = branch->stmt->kind;
    const bool is_certain = kind == STMT_GOTO || kind == STMT_RETURN || kind == STMT_EXIT || kind == STMT_CYCLE;
    const Nest *target = innermost_data_region(destination_of(rewriter->state, branch));
    size_t count = kind == STMT_RETURN && rewriter->state->declared.is_region;
    for (const Nest *region = innermost_data_region(branch->nest); region != target;
         region = innermost_data_region(region->outer), count++) {
        if (!region)
            refuse_crossing(rewriter, branch, "enter", target);
        if (!is_certain || region->closing.count > 1) // it has aliases to undo
            refuse_crossing(rewriter, branch, "leave", region);
    }
    return count;
}

static void end_regions_left(Rewriter *rewriter, const void *subject)
{
    const LabelUse *branch = subject;
    size_t count = count_regions_left(rewriter, branch);
    if (!count)
        return;
    const Surround around = surround_action(rewriter, branch->stmt, branch->nest);
    rewriter->code = around.before;
    while (count--)
        emit(rewriter, "call warpfort_end()");
    finish_surround(rewriter, &around, true);
}

void finish_branches(Rewriter *rewriter)
{
    UnitState *state = rewriter->state;
    if (!state->has_data_region && !state->declared.is_region)
        return;
    if (state->labels.count)
        qsort(state->labels.items, state->labels.count, sizeof(LabelUse), compare_labels);
    VEC_EACH (branch, &state->branches)
        attempt(rewriter, end_regions_left, branch);
}
