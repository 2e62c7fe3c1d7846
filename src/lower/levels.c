#include "lower/levels.h"

#include "lower/capture.h"

// From the outermost.
static const struct {
    unsigned level;
    ClauseKind on_loop, size;
} all_levels[] = {
    {IR_LEVEL_GANG, CLAUSE_GANG, CLAUSE_NUM_GANGS},
    {IR_LEVEL_WORKER, CLAUSE_WORKER, CLAUSE_NUM_WORKERS},
    {IR_LEVEL_VECTOR, CLAUSE_VECTOR, CLAUSE_VECTOR_LENGTH},
};

static unsigned named_levels(const Directive *directive)
{
    unsigned levels = 0;
    for (size_t i = 0; i < COUNT_OF(all_levels); i++)
        levels |= directive_find(directive, all_levels[i].on_loop) ? all_levels[i].level : 0;
    return levels;
}

static bool add_named_levels(void *levels, const Stmt *stmt)
{
    if (stmt->kind == STMT_CONSTRUCT && stmt->directive->leaves & ACC_LOOP)
        *(unsigned *)levels |= named_levels(stmt->directive);
    return true;
}

// Those below every level that is named around the loop, and above every one that is named inside it.
static unsigned levels_left(const Lowering *self, const Stmt *loop)
{
    unsigned inside = 0, left = 0;
    ast_walk_stmts(&(Visitor){.stmt = add_named_levels, .context = &inside}, &loop->body);
    for (size_t i = 0; i < COUNT_OF(all_levels) && !(inside & all_levels[i].level); i++)
        left = self->levels & all_levels[i].level ? 0 : left | all_levels[i].level;
    return left;
}

// The levels that the region gives one thread.
static unsigned single_levels(const Lowering *self)
{
    const Region *region = self->region;
    const Directive *compute = region && region->own.count ? region->own.items[0] : NULL;
    unsigned single = 0;
    for (size_t i = 0; compute && compute->model == MODEL_ACC && i < COUNT_OF(all_levels); i++) {
        const Clause *size = directive_find(compute, all_levels[i].size);
        int64_t count = 0;
        if (size && size->items.count == 1 &&
            term_integer_value(resolve_expr(region->lowered->scope, size->value), &count) && count == 1)
            single |= all_levels[i].level;
    }
    // A gang of one lane has one worker, unless the program asks for more.
    if (single & IR_LEVEL_VECTOR && !directive_find(compute, CLAUSE_NUM_WORKERS))
        single |= IR_LEVEL_WORKER;
    return single;
}

void levels_plan_loop(const Lowering *self, const Stmt *construct, const Stmt *loop, LoopPlan *plan)
{
    const Directive *directive = construct->directive;
    plan->levels = named_levels(directive);
    const bool is_independent = loop->kind == STMT_DO_CONCURRENT || directive_find(directive, CLAUSE_INDEPENDENT);
    const bool has_threads = (plan->levels ? plan->levels : levels_left(self, loop)) & ~single_levels(self);
    const bool needs_proof = self->constructs & ACC_KERNELS || !has_threads;
    if (self->is_sequential || directive->is_in_order || directive_find(directive, CLAUSE_SEQ))
        plan->mode = IR_SEQUENTIAL;
    else if (directive_find(directive, CLAUSE_AUTO) || (needs_proof && !is_independent))
        plan->mode = IR_AUTO;
}

// NULL unless exactly one of the statements names the variable.
static const Stmt *only_user(const StmtVec *stmts, Name name)
{
    const Stmt *user = NULL;
    VEC_EACH (stmt, stmts) {
        NameSearch search = {.name = name};
        ast_walk_stmt(&(Visitor){.expr = ast_find_name, .context = &search}, *stmt);
        if (search.found && user)
            return NULL;
        user = search.found ? *stmt : user;
    }
    return user;
}

// With `gang(static:)` the program knows which iterations a gang runs.
static bool has_unrelated_iterations(const Lowering *self, const Stmt *stmt)
{
    if (!stmt || stmt->kind != STMT_CONSTRUCT || stmt->directive->leaves != ACC_LOOP || !construct_loop(stmt))
        return false;
    const Clause *gang = directive_find(stmt->directive, CLAUSE_GANG);
    LoopPlan plan = {.mode = IR_PARALLEL};
    levels_plan_loop(self, stmt, construct_loop(stmt), &plan);
    return plan.mode == IR_PARALLEL && !(gang && expr_find_keyword(&gang->items, "static"));
}

void levels_sink_private_arrays(Lowering *self, const Stmt *construct, Sharing *for_gangs, Sharing *for_loops)
{
    const Unit *unit = self->scope->unit;
    const bool is_internal = unit->host && unit->host->kind != UNIT_MODULE && unit->host->kind != UNIT_SUBMODULE;
    StmtVec body = {0};
    VEC_EACH (stmt, &construct->body)
        if ((*stmt)->kind != STMT_DIRECTIVE || (*stmt)->directive->leaves != ACC_CACHE)
            VEC_PUSH(self->arena, &body, *stmt);
    const bool may_be_used_unnamed = body.count > 1 && (unit->contains.count || is_internal);
    Sharing left = {0};
    VEC_EACH (listed, &for_gangs->variables) {
        const bool is_workspace = !capture_is_scalar(listed->symbol) && !listed->is_initialised && !may_be_used_unnamed;
        const bool sinks = is_workspace && has_unrelated_iterations(self, only_user(&body, listed->spelling));
        sharing_add(self, sinks ? for_loops : &left, *listed);
    }
    *for_gangs = left;
}
