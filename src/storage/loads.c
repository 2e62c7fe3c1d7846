#include "storage/storage.h"

// Loads that start together wait together. More than this many would not fit in registers.
enum { MAX_EARLY_LOADS = 72 };

// Where in a block a load can be made, and where it is first wanted.
typedef struct Load {
    IrExpr *expr;
    size_t earliest, first_use;
    bool is_certain; // whoever enters the block makes it
} Load;

typedef struct Survey {
    IrContext *ir;
    const Kernel *kernel;
    Map settled_from; // by variable: one more than the position of the last statement that changes it
    Map by_expr;
    VEC(Load *) loads;
} Survey;

static size_t earliest_position(const Survey *survey, const IrExpr *expr)
{
    size_t position = expr->var ? (uintptr_t)map_get(&survey->settled_from, expr->var) : 0;
    for (int i = 0; i < expr->operand_count; i++) {
        const size_t own = earliest_position(survey, expr->operands[i]);
        position = own > position ? own : position;
    }
    return position;
}

static void survey_expr(Survey *survey, IrExpr *expr, size_t position, bool is_certain)
{
    const bool is_lazy = expr->op == IR_SELECT || expr->op == IR_AND || expr->op == IR_OR;
    for (int i = 0; i < expr->operand_count; i++)
        survey_expr(survey, expr->operands[i], position, is_certain && (i == 0 || !is_lazy));
    if (expr->op != IR_LOAD || ir_has_op(expr->operands[0], IR_LOAD) ||
        !ir_set_has(&survey->kernel->read_only, address_base(expr->operands[0])->var))
        return;
    Load *load = map_get(&survey->by_expr, expr);
    if (!load) {
        const size_t earliest = earliest_position(survey, expr);
        if (earliest > position)
            return;
        load = ARENA_NEW(&survey->ir->scratch, Load);
        *load = (Load){expr, earliest, position, false};
        map_put(&survey->ir->scratch, &survey->by_expr, expr, load);
        VEC_PUSH(&survey->ir->scratch, &survey->loads, load);
    }
    load->is_certain |= is_certain;
}

static bool may_end_thread(const IrStmt *statement)
{
    return statement->kind == IR_STOP || statement->kind == IR_CALL;
}

// Stops at the first statement after which the rest may not run, or may run again.
static void survey_block(Survey *survey, const IrBlock *block)
{
    IrContext *ir = survey->ir;
    for (size_t i = 0; i < block->count; i++) {
        const IrVarSet changed = ir_changed_vars(ir, &IR_BLOCK_OF(block->items[i]));
        VEC_EACH (var, &changed.vars)
            map_put(&ir->scratch, &survey->settled_from, *var, (const void *)(uintptr_t)(i + 1));
    }
    for (size_t i = 0; i < block->count && block->items[i]->kind != IR_LABEL; i++) {
        const IrBlock whole = IR_BLOCK_OF(block->items[i]), statements = ir_statements(ir, &whole);
        VEC_EACH (statement, &statements)
            IR_EACH_SLOT (slot, *statement)
                survey_expr(survey, *slot, i, *statement == block->items[i] && (*statement)->kind != IR_ATOMIC);
        if (ir_jumps_out(ir, &whole) || ir_has_statement(&whole, may_end_thread))
            return;
    }
}

static void share_in_block(IrContext *ir, const Kernel *kernel, IrBlock *block)
{
    Survey survey = {ir, kernel, .loads = {0}};
    survey_block(&survey, block);
    size_t certain = 0;
    VEC_EACH (load, &survey.loads)
        certain += (*load)->is_certain;
    const bool starts_early = certain <= MAX_EARLY_LOADS && !ir_has_statement(block, ir_is_loop);
    const IrBlock original = *block;
    *block = (IrBlock){0};
    Map shared = {0};
    for (size_t i = 0; i < original.count; i++) {
        IrStmt *statement = original.items[i];
        const IrBuilder builder = {ir, block, statement->location};
        VEC_EACH (load, &survey.loads)
            if ((*load)->is_certain && (starts_early ? (*load)->earliest : (*load)->first_use) == i)
                map_put(&ir->scratch, &shared, (*load)->expr, ir_let(&builder, (*load)->expr));
        if (shared.count)
            ir_substitute_block(ir, &IR_BLOCK_OF(statement), &shared);
        share_in_block(ir, kernel, &statement->body);
        share_in_block(ir, kernel, &statement->otherwise);
        ir_append(&builder, statement);
    }
}

void storage_share_loads(Schedule *schedule, Kernel *kernel)
{
    if (kernel->read_only.vars.count)
        share_in_block(schedule->ir, kernel, &kernel->body);
}
