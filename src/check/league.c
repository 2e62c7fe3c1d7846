// A program that asks which team or thread it is may count on the answer to keep its iterations apart. So the teams
// and threads are what may run at the same time, and each takes its iterations in order.
#include "check/checker.h"

#include "schedule/shapes.h"
#include "schedule/threads.h"
#include "schedule/whole.h"

enum { DEFAULT_TEAMS = 64 };

typedef struct League {
    Checker *checker;
    IrContext *ir;
    IrExpr *team, *teams; // IR_I32; NULL where no league shares the loops
    bool is_inquisitive;  // so the iterations that one team or thread takes are in order
} League;

static IrExpr *count_threads(const League *league, const IrBuilder *builder, const IrStmt *statement)
{
    IrContext *ir = league->ir;
    IrExpr *one = ir_integer(ir, IR_I32, 1), *count = threads_limit(league->checker->schedule);
    if (statement->value)
        count = ir_binary(ir, IR_MIN, ir_binary(ir, IR_MAX, statement->value, one), count);
    return ir_let(builder, ir_select(ir, ir_convert(ir, IR_BOOL, ir_inquiry(ir, IR_IS_ON_DEVICE)), count, one));
}

// Moves the builder into a parallel loop from 0 below the IR_I32 `count`, and returns that.
static IrStmt *enter_parallel_loop(IrBuilder *builder, IrExpr *count, const char *name)
{
    IrContext *ir = builder->ir;
    IrStmt *loop = ir_loop(builder, IR_PARALLEL, ir_zero(ir, IR_I32),
                           ir_binary(ir, IR_SUBTRACT, count, ir_integer(ir, IR_I32, 1)));
    loop->text = name_of(name);
    builder->block = &loop->body;
    return loop;
}

// Moves the builder to where `loop` runs the hand's iterations. The loop's reductions stay outside all that.
static void deal(IrBuilder *builder, IrStmt *loop, Hand hand)
{
    IrContext *ir = builder->ir;
    const IndexRange range = {loop->var, ir_let(builder, loop->lower), ir_let(builder, loop->upper), loop};
    const Run run = threads_emit_runs(builder, hand, index_range_count(ir, &range));
    loop->lower = ir_binary(ir, IR_ADD, ir_convert(ir, loop->var->type, run.first), range.lower);
    loop->upper = ir_binary(ir, IR_ADD, ir_convert(ir, loop->var->type, run.last), range.lower);
}

// The loops of a collapsed nest stand at one place.
static void keep_nest_in_order(IrStmt *loop)
{
    for (const Location nest = loop->location;; loop = loop->body.items[0]) {
        loop->mode = IR_SEQUENTIAL;
        if (loop->body.count != 1 || !checker_is_parallel(loop->body.items[0]) ||
            loop->body.items[0]->location.line != nest.line)
            return;
    }
}

static void spell_out_block(League league, IrBlock *block, bool has_threads);

static void spell_out_loop(League league, IrBuilder builder, IrStmt *loop, bool has_threads)
{
    IrContext *ir = league.ir;
    const bool takes_teams = league.team && loop_is_divided_by_gangs(loop);
    const bool takes_threads = league.is_inquisitive && !has_threads && checker_is_parallel(loop) &&
                               (loop->levels & (IR_LEVEL_WORKER | IR_LEVEL_VECTOR));
    if (takes_teams) {
        deal(&builder, loop, (Hand){league.team, league.teams, loop->gang_chunk ? loop->gang_chunk : ir_i64(ir, 0)});
        league.team = NULL;
    }
    if (takes_threads) {
        IrExpr *count = count_threads(&league, &builder, loop);
        IrStmt *threads = enter_parallel_loop(&builder, count, "the thread number");
        threads->levels = IR_LEVEL_VECTOR;
        deal(&builder, loop, (Hand){ir_read(ir, threads->var), count, loop->thread_chunk});
        threads_answer(ir, &loop->body, ir_read(ir, threads->var), count);
    }
    if (takes_threads || (takes_teams && league.is_inquisitive))
        keep_nest_in_order(loop);
    loop->value = loop->gang_chunk = loop->thread_chunk = NULL;
    spell_out_block(league, &loop->body, has_threads || takes_threads);
    ir_append(&builder, loop);
}

static void spell_out_block(League league, IrBlock *block, bool has_threads)
{
    IrContext *ir = league.ir;
    const IrBlock original = *block;
    *block = (IrBlock){0};
    VEC_EACH (each, &original) {
        IrStmt *statement = *each;
        const IrBuilder builder = {ir, block, statement->location};
        if (statement->kind == IR_LOOP) {
            spell_out_loop(league, builder, statement, has_threads);
            continue;
        }
        if (statement_starts_threads(statement)) {
            statement->value = count_threads(&league, &builder, statement);
            threads_answer(ir, &statement->body, checker_call(ir, IR_I32, "thread_number", NULL, NULL, NULL),
                           statement->value);
        } else {
            spell_out_block(league, &statement->body, has_threads);
            spell_out_block(league, &statement->otherwise, has_threads);
        }
        ir_append(&builder, statement);
    }
}

// Whether a gang does anything outside the loops that gangs share, so that it matters how many there are.
static bool has_own_effect(const Checker *checker, const IrBlock *block)
{
    VEC_EACH (each, block) {
        const IrStmt *statement = *each;
        if (loop_is_for_gangs(statement))
            continue;
        if (statement->kind == IR_ATOMIC || statement->kind == IR_PRINT || statement->kind == IR_CALL ||
            (statement->kind == IR_ASSIGN && (checker_flags(checker, statement->var) & WF_SITE_PRIVATE) &&
             (checker_flags(checker, statement->var) & WF_SITE_ATOMIC)) ||
            has_own_effect(checker, &statement->body) || has_own_effect(checker, &statement->otherwise))
            return true;
    }
    return false;
}

void checker_spell_out_league(Checker *checker)
{
    IrContext *ir = checker->ir;
    Schedule *schedule = checker->schedule;
    IrBlock body = schedule->body;
    League league = {checker, ir, .is_inquisitive = threads_are_visible(ir, &body) || gangs_keep_own_scalar(schedule)};
    if (!league.is_inquisitive && !ir_has_statement(&body, statement_starts_threads) &&
        !(schedule->region->has_gang_count && has_own_effect(checker, &body)))
        return;
    schedule->body = (IrBlock){0};
    IrBuilder builder = {ir, &schedule->body, schedule->region->location};
    IrExpr *team = ir_zero(ir, IR_I32), *teams = ir_integer(ir, IR_I32, 1);
    if (schedule->region->kind == IR_LEAGUE) {
        IrExpr *asked = ir_convert(ir, IR_I32, ir_read(ir, schedule->asked_gangs));
        IrExpr *usual = ir_integer(ir, IR_I32, ir_has_statement(&body, loop_is_for_gangs) ? DEFAULT_TEAMS : 1);
        league.teams = teams = ir_let(&builder, ir_select(ir, ir_binary(ir, IR_LESS, team, asked), asked, usual));
        IrStmt *loop = enter_parallel_loop(&builder, teams, "the team number");
        loop->levels = IR_LEVEL_GANG;
        league.team = team = ir_read(ir, loop->var);
    }
    spell_out_block(league, &body, false);
    schedule_answer_as_one_thread(ir, &body);
    ir_replace(ir, &body, ir_inquiry(ir, IR_TEAM_NUMBER), team);
    ir_replace(ir, &body, ir_inquiry(ir, IR_TEAM_COUNT), teams);
    ir_append_block(&builder, &body);
}
