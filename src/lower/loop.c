#include "lower/loop.h"

#include "lower/capture.h"
#include "lower/expression.h"
#include "lower/jump.h"
#include "lower/locality.h"
#include "lower/statement.h"
#include "parse/early_exit.h"

#include <inttypes.h>

// One loop of a nest whose iterations are taken together.
typedef struct Level {
    const LoopControl *control;
    Symbol *variable;
    bool is_dependent; // its bounds name an outer variable
    Range range;
    IrStmt *loop;
} Level;

typedef struct LoopNest {
    VEC(Level) levels;
    const Stmt *innermost;
    Scope *scope; // of the body
} LoopNest;

static IrExpr *evaluate_bound(Lowering *self, const Symbol *variable, const Expr *bound)
{
    IrExpr *value = lower_number(self, resolve_convert(self->scope, resolve_expr(self->scope, bound), variable->type));
    if (!ir_type_is_integer(value->type) || variable->rank)
        refuse(self, "a loop needs a scalar integer variable in device code");
    capture_note_bound(self, value);
    return ir_type_bytes(value->type) < ir_type_bytes(IR_I32) ? ir_convert(self->ir, IR_I32, value) : value;
}

Range range_evaluate(Lowering *self, const Symbol *variable, const LoopControl *control, bool is_kept)
{
    Range range = {.first = evaluate_bound(self, variable, control->first)};
    const IrType type = range.first->type;
    range.upper = evaluate_bound(self, variable, control->last);
    range.step = control->step ? evaluate_bound(self, variable, control->step) : number(self, type, 1);
    if (ir_is_value(range.step, 0))
        refuse(self, "the step of a loop cannot be zero");
    if (is_kept) {
        range.first = keep(self, range.first);
        range.step = keep(self, range.step);
    }
    range.lower = ir_is_value(range.step, 1) ? range.first : ir_zero(self->ir, type);
    if (ir_is_value(range.step, -1))
        range.upper = subtract(self, range.first, range.upper);
    else if (!ir_is_value(range.step, 1))
        range.upper =
            ir_convert(self->ir, type, offset_by(self, count_steps(self, range.first, range.upper, range.step), -1));
    if (is_kept)
        range.upper = keep(self, range.upper);
    return range;
}

IrExpr *range_value(Lowering *self, const Range *range, IrExpr *index)
{
    if (ir_is_value(range->step, 1))
        return index;
    if (ir_is_value(range->step, -1))
        return subtract(self, range->first, index);
    int64_t step;
    // A few such steps may span more than the variable's type can count.
    if (ir_is_integer(range->step, &step) && (step > INT16_MAX || step < INT16_MIN))
        return ir_convert(self->ir, index->type,
                          add(self, widen(self, range->first), multiply(self, widen(self, index), i64(self, step))));
    return add(self, range->first, multiply(self, index, range->step));
}

static void lower_body(Lowering *self, const Stmt *loop, Scope *scope)
{
    Target next;
    target_open(self, &next, loop, true);
    lower_statements_in(self, scope, &loop->body);
    target_close(self, &next);
}

static void lower_endless(Lowering *self, const Stmt *stmt, LoopPlan *plan)
{
    if (plan->mode == IR_PARALLEL || plan->depth > 1)
        refuse(self, "a parallel loop needs a variable and bounds");
    Target end;
    target_open(self, &end, stmt, false);
    Frame frame;
    frame_open(self, &frame, NULL);
    sharing_begin(self, &plan->sharing, false);
    sharing_privatise(self, &plan->sharing, NULL);
    IrBlock *outside = emit_into(self, &ir_emit(&self->out, (IrStmt){.kind = IR_REPEAT})->body);
    if (stmt->kind == STMT_DO_WHILE) {
        IrBlock *body = emit_if(self, negation(self, lower_condition(self, stmt->value)));
        target_jump(self, &end);
        emit_into(self, body);
    }
    lower_body(self, stmt, self->scope);
    emit_into(self, outside);
    frame_close(self, &frame);
    target_close(self, &end);
}

// The one loop that a body is, or holds among other statements or in a block; NULL if there is none.
static const Stmt *inner_loop(const Stmt *outer, bool *is_alone)
{
    const Stmt *loop = NULL;
    size_t others = 0;
    VEC_EACH (stmt, &outer->body) {
        const Stmt *candidate = construct_loop(*stmt);
        if (candidate && !loop)
            loop = candidate;
        others += candidate ? candidate != loop || candidate != *stmt : (*stmt)->kind != STMT_CONTINUE;
    }
    *is_alone = loop && !others && loop->kind == STMT_DO && loop->loop->controls.count;
    VEC_EACH (stmt, &outer->body)
        if (!loop && (*stmt)->kind == STMT_BLOCK)
            loop = inner_loop(*stmt, &(bool){false});
    return loop;
}

static bool find_dependence(void *context, const Expr *expr)
{
    LoopNest *nest = context;
    for (size_t i = 0; expr->kind == EXPR_NAME && i + 1 < nest->levels.count; i++)
        VEC_LAST(&nest->levels).is_dependent |= nest->levels.items[i].control->variable->name == expr->name;
    return true;
}

static void add_levels(Lowering *self, LoopNest *nest, const Stmt *stmt)
{
    nest->innermost = stmt;
    nest->scope = scope_of_stmt(self->scope, stmt);
    VEC_EACH (control, &stmt->loop->controls) {
        Symbol *variable = resolve_name(nest->scope, control->variable->name, control->variable->where);
        VEC_PUSH(self->arena, &nest->levels, (Level){control, variable, .is_dependent = false});
        const Visitor visitor = {.expr = find_dependence, .context = nest};
        ast_walk_expr(&visitor, control->first);
        ast_walk_expr(&visitor, control->last);
        ast_walk_expr(&visitor, control->step);
    }
}

// A loop that has other statements beside it, or that a branch leaves, stays a plain loop inside the nest, which gives
// the same results.
static LoopNest collect_nest(Lowering *self, const Stmt *stmt, const LoopPlan *plan)
{
    LoopNest nest = {0};
    add_levels(self, &nest, stmt);
    bool is_perfect = stmt->kind == STMT_DO && plan->mode != IR_SEQUENTIAL;
    for (int64_t depth = (int64_t)nest.levels.count; depth < plan->depth;
         depth += (int64_t)stmt->loop->controls.count) {
        bool is_alone;
        stmt = inner_loop(stmt, &is_alone);
        if (!stmt || !stmt->loop->controls.count) {
            self->out.location = plan->where;
            refuse(self, "the collapse or tile clause covers %" PRId64 " loops, but the nest has only %" PRId64,
                   plan->depth, depth);
        }
        is_perfect &= is_alone && !loop_is_left_early(stmt);
        if (is_perfect)
            add_levels(self, &nest, stmt);
    }
    return nest;
}

// While the loops are opened, outer variables are bound to their values, so that no statement comes between the loops.
static void open_loops(Lowering *self, LoopNest *nest, const LoopPlan *plan)
{
    Frame frame = {.parent = self->frame};
    self->frame = &frame;
    VEC_EACH (level, &nest->levels) {
        if (level->is_dependent)
            level->range = range_evaluate(self, level->variable, level->control, false);
        level->loop = emit_loop(self, plan->mode, level->range.lower, level->range.upper);
        level->loop->levels = plan->mode == IR_PARALLEL ? plan->levels : 0;
        level->loop->is_concurrent = nest->innermost->kind == STMT_DO_CONCURRENT && !plan->where.file;
        level->loop->is_divided = plan->is_divided;
        level->loop->text = level->control->variable->name;
        IrExpr *value = range_value(self, &level->range, ir_read(self->ir, level->loop->var));
        value = ir_convert(self->ir, stored_type(self, level->variable->type), value);
        variable_bind(self, level->variable, (Variable){.value = value_computed(level->variable->type, value)});
    }
    self->frame = frame.parent;
}

static void copy_out_last(Lowering *self, const LoopNest *nest, const Sharing *sharing, const Value *counter)
{
    IrExpr *is_last = ir_bool(self->ir, true);
    VEC_EACH (level, &nest->levels) {
        if (level->is_dependent)
            refuse(self,
                   "lastprivate on a nest whose bounds depend on its own variables is not supported in device code");
        is_last = binary(self, IR_AND, is_last,
                         binary(self, IR_EQUAL, ir_read(self->ir, level->loop->var), level->range.upper));
    }
    IrBlock *outside = emit_if(self, is_last);
    VEC_EACH (level, &nest->levels) {
        IrExpr *after = range_value(self, &level->range, offset_by(self, level->range.upper, 1));
        if (!counter && sharing_find(sharing, level->variable))
            value_write(self, &variable_find(self, level->variable, NULL)->value, after);
    }
    sharing_copy_out(self, sharing);
    emit_into(self, outside);
}

// `counter` is the variable of a loop that has none of its own, or NULL.
static void lower_iteration(Lowering *self, const LoopNest *nest, const LoopPlan *plan, const Value *counter)
{
    Frame indices, iteration;
    frame_open(self, &indices, NULL);
    IrExpr *trip = i64(self, 0);
    VEC_EACH (level, &nest->levels) {
        const Range *range = &level->range;
        IrExpr *index = ir_read(self->ir, level->loop->var);
        const Value variable =
            counter ? *counter : value_declare(self, level->variable->name, &(Value){.type = level->variable->type});
        value_write(self, &variable, range_value(self, range, index));
        variable_bind(self, level->variable, (Variable){.value = variable, .is_private = true, .is_index = true});
        trip = add(self, multiply(self, trip, count_steps(self, range->lower, range->upper, i64(self, 1))),
                   widen(self, subtract(self, index, range->lower)));
    }
    Scope *outer_scope = self->scope;
    const bool was_in_concurrent = self->is_in_concurrent;
    self->scope = nest->scope;
    self->is_in_concurrent |= nest->innermost->kind == STMT_DO_CONCURRENT;
    const Expr *mask = nest->innermost->loop->mask;
    IrBlock *body = mask ? emit_if(self, lower_condition(self, mask)) : self->out.block;
    frame_open(self, &iteration, NULL);
    iteration.is_iteration = plan->mode == IR_PARALLEL;
    VEC_EACH (level, &nest->levels)
        map_put(self->arena, &iteration.variables, level->variable, map_get(&indices.variables, level->variable));
    sharing_privatise(self, &plan->sharing, trip);
    lower_body(self, nest->innermost, nest->scope);
    if (sharing_copies_out(&plan->sharing))
        copy_out_last(self, nest, &plan->sharing, counter);
    frame_close(self, &iteration);
    emit_into(self, body);
    self->scope = outer_scope;
    self->is_in_concurrent = was_in_concurrent;
    frame_close(self, &indices);
}

// The outermost loops with a directive perform the clauses of the construct around them.
static void inherit_clauses(Lowering *self, LoopPlan *plan)
{
    if (!self->inherited || (!plan->where.file && plan->mode != IR_PARALLEL))
        return;
    VEC_EACH (listed, &self->inherited->variables)
        if (!sharing_find(&plan->sharing, listed->symbol))
            sharing_add(self, &plan->sharing, *listed);
    self->inherited = NULL;
}

// The loop's variable, as the code around the loop sees it.
static Value counter_of(Lowering *self, const Level *level)
{
    change_note(self, level->variable, CHANGE_VALUE);
    const Variable *variable = variable_find_index(self, level->variable, level->control->variable->name);
    return value_keep(self, variable_value(self, level->variable, variable));
}

static void finish_counter(Lowering *self, const Level *level, const Value *counter)
{
    IrExpr *after = binary(self, IR_MAX, level->range.lower, offset_by(self, level->range.upper, 1));
    value_write(self, counter, range_value(self, &level->range, after));
}

static void finish_indices(Lowering *self, const LoopNest *nest)
{
    VEC_EACH (level, &nest->levels) {
        if (level->is_dependent)
            continue;
        const Value counter = counter_of(self, level);
        finish_counter(self, level, &counter);
    }
}

static void lower_counted(Lowering *self, const Stmt *stmt, LoopPlan *plan)
{
    LoopNest nest = collect_nest(self, stmt, plan);
    VEC_EACH (level, &nest.levels)
        if (!level->is_dependent)
            level->range = range_evaluate(self, level->variable, level->control, true);
    const Level *first = &nest.levels.items[0];
    const bool is_plain =
        stmt->kind == STMT_DO && plan->mode != IR_PARALLEL && !plan->is_divided && nest.levels.count == 1;
    const Value counter = is_plain ? counter_of(self, first) : (Value){0};
    Frame frame;
    frame_open(self, &frame, NULL);
    capture_note_results(self, &plan->sharing, plan->levels);
    const IrReductionVec reductions = sharing_begin(self, &plan->sharing, plan->mode != IR_SEQUENTIAL);
    // Every thread takes its first values before any stores the last.
    if (plan->is_divided && sharing_copies_out(&plan->sharing))
        ir_emit(&self->out, (IrStmt){.kind = IR_BARRIER});
    Target end;
    target_open(self, &end, stmt, false);
    IrBlock *outside = self->out.block;
    open_loops(self, &nest, plan);
    first->loop->reductions = reductions;
    first->loop->value = plan->thread_count;
    first->loop->gang_chunk = plan->gang_chunk;
    first->loop->thread_chunk = plan->thread_chunk;
    lower_iteration(self, &nest, plan, is_plain ? &counter : NULL);
    emit_into(self, outside);
    if (is_plain)
        finish_counter(self, first, &counter);
    else if (plan->keeps_indices && stmt->kind == STMT_DO)
        finish_indices(self, &nest);
    target_close(self, &end);
    frame_close(self, &frame);
}

void lower_loop(Lowering *self, const Stmt *stmt, LoopPlan *plan)
{
    self->out.location = stmt->where;
    const Sharing *inherited = self->inherited;
    sharing_add_localities(self, &plan->sharing, stmt->loop);
    if (stmt->kind == STMT_DO_WHILE || !stmt->loop->controls.count) {
        lower_endless(self, stmt, plan);
    } else {
        inherit_clauses(self, plan);
        if (stmt->kind == STMT_DO_CONCURRENT && plan->mode == IR_PARALLEL)
            locality_infer(self, stmt, plan);
        lower_counted(self, stmt, plan);
    }
    self->inherited = inherited;
}
