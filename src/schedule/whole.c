#include "schedule/whole.h"

#include "analyse/flow.h"
#include "analyse/reduction.h"
#include "schedule/reduce.h"
#include "schedule/threads.h"
#include "schedule/versions.h"

// Enough to fill any card; blocks take several teams each if there is not room for all.
enum { DEFAULT_TEAMS = 1024 };

bool loop_is_for_gangs(const IrStmt *statement)
{
    return statement->kind == IR_LOOP && statement->mode == IR_PARALLEL &&
           (!statement->levels || statement->levels & IR_LEVEL_GANG);
}

// Teams divide a loop even if each must run its part in order.
bool loop_is_divided_by_gangs(const IrStmt *statement)
{
    return loop_is_for_gangs(statement) || statement->levels & IR_LEVEL_GANG;
}

// A scalar in no clause that is only accumulated is a reduction instead. In OpenMP, teams share what `target` copied.
static bool is_copied_for_each_gang(const Schedule *schedule, const IrStmt *loop, IrVar *var)
{
    IrReduction inferred;
    VEC_EACH (capture, &schedule->region->captures)
        if (capture->scalar == var && !schedule->region->is_openmp && !ir_set_has(&schedule->returned, var))
            return capture->sharing == IR_FIRSTPRIVATE ||
                   (capture->sharing == IR_IMPLICIT && !reduction_infer(schedule->ir, loop, var, &inferred));
    return false;
}

static bool leaves_own_value(const Schedule *schedule, const IrVarSet *own, const IrStmt *loop)
{
    IrContext *ir = schedule->ir;
    const IrVarSet changed = ir_changed_vars(ir, &loop->body), inner = ir_declared_vars(ir, &loop->body);
    IrVarVec kept = {0};
    VEC_EACH (var, &changed.vars) {
        const IrReduction *reduction = reduction_find(&loop->reductions, *var);
        if ((*var)->kind == IR_SCALAR && !ir_set_has(&inner, *var) && (!reduction || reduction->is_inferred) &&
            (ir_set_has(own, *var) || is_copied_for_each_gang(schedule, loop, *var)))
            VEC_PUSH(&ir->scratch, &kept, *var);
    }
    const Flow *flows = flow_of_each(ir, &schedule->body, loop, &kept);
    for (size_t i = 0; i < kept.count; i++)
        if (flows[i].is_read)
            return true;
    return false;
}

static bool any_leaves_own_value(const Schedule *schedule, const IrVarSet *own, const IrBlock *block)
{
    VEC_EACH (statement, block)
        if (loop_is_divided_by_gangs(*statement) ? leaves_own_value(schedule, own, *statement)
                                                 : any_leaves_own_value(schedule, own, &(*statement)->body) ||
                                                       any_leaves_own_value(schedule, own, &(*statement)->otherwise))
            return true;
    return false;
}

// Without a count, the region may as well have one gang, with one value.
bool gangs_keep_own_scalar(const Schedule *schedule)
{
    if (schedule->region->kind != IR_LEAGUE || !schedule->region->has_gang_count)
        return false;
    const IrVarSet own = ir_declared_vars(schedule->ir, &schedule->body);
    return any_leaves_own_value(schedule, &own, &schedule->body);
}

// Whether each gang does something that adds up, outside the loops that gangs share.
static bool has_redundant_effect(const Schedule *schedule, const IrBlock *block)
{
    VEC_EACH (each, block) {
        const IrStmt *statement = *each;
        if (loop_is_for_gangs(statement))
            continue;
        if (statement->kind == IR_ATOMIC || statement->kind == IR_PRINT || statement->kind == IR_CALL ||
            has_redundant_effect(schedule, &statement->body) || has_redundant_effect(schedule, &statement->otherwise))
            return true;
        VEC_EACH (scalar, &schedule->scalars)
            if (scalar->capture->is_reduced && statement->var == scalar->capture->scalar)
                return true;
    }
    return false;
}

const char *whole_region_is_required(Schedule *schedule)
{
    if (ir_has_statement(&schedule->body, statement_starts_threads))
        return "its threads run code outside loops";
    if (threads_are_visible(schedule->ir, &schedule->body))
        return "it asks about teams or threads";
    if (schedule->region->kind == IR_LEAGUE && schedule->region->has_gang_count &&
        has_redundant_effect(schedule, &schedule->body))
        return "each of the gangs that it asks for has an effect of its own";
    if (schedule->gangs.have_workspace)
        return "each gang works in an array of its own";
    if (gangs_keep_own_scalar(schedule))
        return "each of the gangs that it asks for keeps a scalar of its own after a loop";
    return NULL;
}

typedef struct League {
    Nest *nest;
    IrExpr *team, *teams; // IR_I64
    IrVarSet own;         // what the region declares
    const IrVarSet *returned;
} League;

static bool is_for_all_teams(const League *league, const IrReduction *reduction)
{
    return !ir_set_has(&league->own, reduction->var) &&
           (!reduction->is_inferred || ir_set_has(league->returned, reduction->var));
}

static void drop_gang_level(IrContext *ir, IrStmt *loop)
{
    const IrBlock statements = ir_statements(ir, &IR_BLOCK_OF(loop));
    VEC_EACH (statement, &statements) {
        if ((*statement)->kind == IR_LOOP && (*statement)->levels == IR_LEVEL_GANG)
            (*statement)->mode = IR_SEQUENTIAL;
        (*statement)->levels &= ~(unsigned)IR_LEVEL_GANG;
    }
}

// Narrows the loop to the team's runs of iterations. The teams' results meet at the end of the kernel, or for an array,
// after the loop.
static void emit_team_share(League *league, IrBuilder *builder, IrStmt *loop)
{
    IrContext *ir = builder->ir;
    const IrType type = loop->var->type;
    const IndexRange range = {loop->var, ir_let(builder, loop->lower), ir_let(builder, loop->upper), loop};
    const Hand hand = {league->team, league->teams, loop->gang_chunk ? loop->gang_chunk : ir_i64(ir, 0)};
    const Run run = threads_emit_runs(builder, hand, index_range_count(ir, &range));
    loop->lower = ir_binary(ir, IR_ADD, ir_convert(ir, type, run.first), range.lower);
    loop->upper = ir_binary(ir, IR_ADD, ir_convert(ir, type, run.last), range.lower);
    drop_gang_level(ir, loop);

    IrReductionVec arrays = {0};
    VEC_EACH (reduction, &loop->reductions) {
        if (reduction->target)
            VEC_PUSH(&ir->scratch, &arrays, *reduction);
        else if (is_for_all_teams(league, reduction) && !reduction_find(&league->nest->reductions, reduction->var))
            VEC_PUSH(&ir->scratch, &league->nest->reductions, *reduction);
    }
    reduce_start(builder, &arrays);
    ir_append(builder, loop);
    if (arrays.count) {
        loop->reductions = (IrReductionVec){0};
        nest_make_sequential(ir, &IR_BLOCK_OF(loop));
    }
    VEC_EACH (reduction, &arrays)
        reduce_array_into_target(builder, reduction);
}

static void share_gang_loops(League *league, IrContext *ir, IrBlock *block)
{
    const IrBlock original = *block;
    *block = (IrBlock){0};
    VEC_EACH (statement, &original) {
        IrBuilder builder = {ir, block, (*statement)->location};
        if (loop_is_divided_by_gangs(*statement)) {
            emit_team_share(league, &builder, *statement);
            continue;
        }
        share_gang_loops(league, ir, &(*statement)->body);
        share_gang_loops(league, ir, &(*statement)->otherwise);
        ir_append(&builder, *statement);
    }
}

// Each team starts from the launcher's value of a scalar that it changes, even if one block runs several teams.
static void start_own_scalars(Schedule *schedule, Nest *nest, IrVarVec *outputs)
{
    IrContext *ir = schedule->ir;
    const IrBlock body = nest->body;
    const IrVarSet changed = ir_changed_vars(ir, &body);
    Map renamed = {0};
    nest->body = (IrBlock){0};
    const IrBuilder builder = {ir, &nest->body, nest->location};
    VEC_EACH (scalar, &schedule->scalars) {
        IrVar *var = scalar->capture->scalar;
        IrReduction reduction = scalar->capture->reduction;
        reduction.var = var;
        if (!ir_set_has(&changed, var) || reduction_find(&nest->reductions, var))
            continue;
        if (scalar->capture->is_reduced)
            VEC_PUSH(&ir->scratch, &nest->reductions, reduction);
        else if (ir_set_has(&schedule->returned, var))
            VEC_PUSH(&ir->scratch, outputs, var);
        else
            map_put(&ir->scratch, &renamed, var,
                    ir_declare(&builder, ir_scalar(ir, var->type, var->name), ir_read(ir, var))->var);
    }
    ir_rename(ir, &body, &renamed);
    ir_append_block(&builder, &body);
}

void schedule_whole_region(Schedule *schedule)
{
    IrContext *ir = schedule->ir;
    const IrBuilder host = {ir, &schedule->host, schedule->region->location};
    Nest nest = {host.location, .body = schedule->body, .is_pinned = true};
    IrVar *team = ir_scalar(ir, IR_I32, name_of("team"));
    IrExpr *teams = ir_i64(ir, 1);
    if (schedule->region->kind == IR_LEAGUE) {
        IrExpr *asked = ir_read(ir, schedule->asked_gangs);
        const bool is_divided = ir_has_statement(&nest.body, loop_is_for_gangs) && !schedule->gangs.have_ordered_loop;
        IrExpr *usual = ir_i64(ir, is_divided ? DEFAULT_TEAMS : 1);
        teams = ir_let(&host, ir_select(ir, ir_binary(ir, IR_LESS, ir_i64(ir, 0), asked), asked, usual));
        League league = {&nest, ir_convert(ir, IR_I64, ir_read(ir, team)), teams, ir_declared_vars(ir, &nest.body),
                         &schedule->returned};
        share_gang_loops(&league, ir, &nest.body);
    }
    teams = ir_convert(ir, IR_I32, teams);
    VEC_PUSH(
        &ir->scratch, &nest.loops,
        (IndexRange){team, ir_zero(ir, IR_I32), ir_binary(ir, IR_SUBTRACT, teams, ir_integer(ir, IR_I32, 1)), NULL});
    ir_replace(ir, &nest.body, ir_inquiry(ir, IR_TEAM_NUMBER), ir_read(ir, team));
    ir_replace(ir, &nest.body, ir_inquiry(ir, IR_TEAM_COUNT), teams);
    IrVarVec outputs = {0};
    start_own_scalars(schedule, &nest, &outputs);
    schedule_nest(schedule, &host, &nest, &outputs);
}
