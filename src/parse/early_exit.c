#include "parse/early_exit.h"

#include "parse/directive.h"

#include <limits.h>

// A construct that holds the statement being looked at, from the loop inwards.
typedef struct Around {
    const struct Around *outer;
    const Stmt *construct;
} Around;

typedef struct BranchSearch {
    unsigned char labels[MAX_LABEL / CHAR_BIT + 1]; // a bit for each that is in the loop
    const Around *around;
    bool is_left;
} BranchSearch;

static bool note_label(void *context, const Stmt *stmt)
{
    BranchSearch *search = context;
    if (stmt->label <= MAX_LABEL)
        search->labels[stmt->label / CHAR_BIT] |= 1U << stmt->label % CHAR_BIT;
    return true;
}

static bool is_inside(const BranchSearch *search, uint32_t label)
{
    return label <= MAX_LABEL && search->labels[label / CHAR_BIT] >> label % CHAR_BIT & 1U;
}

static bool stays_inside(const Around *around, const Stmt *branch)
{
    while (around && !(branch->name ? branch->name == around->construct->name : stmt_is_loop(around->construct)))
        around = around->outer;
    return around && (around->outer || branch->kind == STMT_CYCLE);
}

static bool note_branch(void *context, const Stmt *stmt)
{
    BranchSearch *search = context;
    const StmtKind kind = stmt->kind;
    if (search->around && search->around->construct == stmt)
        return true;
    if (kind == STMT_EXIT || kind == STMT_CYCLE) {
        search->is_left |= !stays_inside(search->around, stmt);
    } else if (kind == STMT_GOTO || kind == STMT_COMPUTED_GOTO || kind == STMT_ARITHMETIC_IF) {
        VEC_EACH (label, &stmt->labels)
            search->is_left |= !is_inside(search, *label);
    } else if (kind == STMT_RETURN) {
        search->is_left = true;
    } else {
        const Around around = {search->around, stmt};
        search->around = &around;
        ast_walk_stmt(&(Visitor){.stmt = note_branch, .context = search}, stmt);
        search->around = around.outer;
    }
    return false;
}

bool loop_is_left_early(const Stmt *loop)
{
    BranchSearch search = {0};
    ast_walk_stmts(&(Visitor){.stmt = note_label, .context = &search}, &loop->body);
    note_branch(&search, loop);
    return search.is_left;
}

typedef struct Ordering {
    Diagnostics *diagnostics;
    Directive *compute; // NULL outside a compute construct
    bool is_divided;    // by a loop around this place
} Ordering;

static bool may_have_gangs(const Ordering *ordering, const Directive *loop)
{
    if (ordering->is_divided || (ordering->compute && !(ordering->compute->leaves & ACC_PARALLEL)))
        return false;
    return directive_find(loop, CLAUSE_GANG) ||
           !(directive_find(loop, CLAUSE_WORKER) || directive_find(loop, CLAUSE_VECTOR));
}

static void put_in_order(const Ordering *ordering, Directive *loop)
{
    Directive *compute = ordering->compute;
    const bool has_gangs = may_have_gangs(ordering, loop);
    if (has_gangs && (!compute || directive_find(compute, CLAUSE_NUM_GANGS)))
        return;
    loop->is_in_order = true;
    if (compute && compute->leaves & ACC_SERIAL)
        return;
    diag_warning(ordering->diagnostics, loop->where, "this loop%s runs in order: a branch leads out of the loop",
                 has_gangs ? "'s whole region" : "");
    diag_help(ordering->diagnostics, "to search in parallel, take the 'min' of the index in a reduction");
    if (has_gangs)
        compute->leaves = (compute->leaves & ~ACC_PARALLEL) | ACC_SERIAL;
}

static bool order_construct(void *context, const Stmt *stmt)
{
    if (stmt->kind != STMT_CONSTRUCT || stmt->directive->model != MODEL_ACC)
        return true;
    Directive *directive = stmt->directive;
    Ordering inside = *(const Ordering *)context;
    if (directive->leaves & ACC_COMPUTE)
        inside = (Ordering){inside.diagnostics, directive, .is_divided = false};
    const Stmt *loop = directive->leaves & ACC_LOOP ? construct_loop(stmt) : NULL;
    if (loop && loop->kind == STMT_DO && !directive_find(directive, CLAUSE_SEQ) &&
        !directive_find(directive, CLAUSE_AUTO)) {
        if (loop_is_left_early(loop))
            put_in_order(&inside, directive);
        else
            inside.is_divided = true;
    }
    ast_walk_stmts(&(Visitor){.stmt = order_construct, .context = &inside}, &stmt->body);
    return false;
}

void order_loops_left_early(Diagnostics *diagnostics, const UnitVec *units)
{
    ast_walk_units(&(Visitor){.stmt = order_construct, .context = &(Ordering){.diagnostics = diagnostics}}, units);
}
