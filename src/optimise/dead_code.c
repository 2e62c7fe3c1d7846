#include "optimise/optimise.h"

#include "analyse/address.h"

typedef struct Sweeper {
    IrContext *ir;
    IrVarSet needed;
    Map definitions; // IrBlock by variable: the statements that matter only if it is needed
    Map targets;     // labels that something jumps to
    bool has_changed;
} Sweeper;

// The variable that is all the statement changes, or NULL.
static IrVar *defined_variable(const IrStmt *statement)
{
    if (statement->kind == IR_DECLARE || statement->kind == IR_ASSIGN)
        return statement->var;
    if (statement->kind != IR_STORE && statement->kind != IR_COPY)
        return NULL;
    const IrExpr *base = address_base(statement->address);
    return base->op == IR_ADDRESS && base->var->kind == IR_OBJECT ? base->var : NULL;
}

static void need_expr(Sweeper *sweeper, const IrExpr *expr)
{
    if (expr->var)
        ir_set_add(sweeper->ir, &sweeper->needed, expr->var);
    for (int i = 0; i < expr->operand_count; i++)
        need_expr(sweeper, expr->operands[i]);
}

static void need_statement(Sweeper *sweeper, IrStmt *statement)
{
    IR_EACH_SLOT (slot, statement)
        need_expr(sweeper, *slot);
    if (statement->var)
        ir_set_add(sweeper->ir, &sweeper->needed, statement->var);
    VEC_EACH (reduction, &statement->reductions)
        if (reduction->target)
            ir_set_add(sweeper->ir, &sweeper->needed, reduction->var);
}

static void mark(Sweeper *sweeper, const IrBlock *block)
{
    Arena *scratch = &sweeper->ir->scratch;
    const IrVarSet declared = ir_declared_vars(sweeper->ir, block);
    const IrBlock statements = ir_statements(sweeper->ir, block);
    VEC_EACH (each, &statements) {
        IrStmt *statement = *each;
        if (statement->kind == IR_EXIT || statement->kind == IR_GOTO)
            map_put(scratch, &sweeper->targets, ir_label_key(statement->label), statement);
        IrVar *var = defined_variable(statement);
        if (!var || (var->kind == IR_OBJECT && !ir_set_has(&declared, var))) {
            need_statement(sweeper, statement);
            continue;
        }
        if (!map_get(&sweeper->definitions, var))
            map_put(scratch, &sweeper->definitions, var, ARENA_NEW(scratch, IrBlock));
        IrBlock *definitions = map_get(&sweeper->definitions, var);
        VEC_PUSH(scratch, definitions, statement);
    }
    for (size_t next = 0; next < sweeper->needed.vars.count; next++) {
        const IrBlock *definitions = map_get(&sweeper->definitions, sweeper->needed.vars.items[next]);
        if (definitions)
            VEC_EACH (statement, definitions)
                need_statement(sweeper, *statement);
    }
}

static bool only_declares(const IrBlock *block)
{
    VEC_EACH (statement, block)
        if ((*statement)->kind != IR_DECLARE)
            return false;
    return true;
}

static bool is_dead(const Sweeper *sweeper, const IrStmt *statement)
{
    const IrVar *var = defined_variable(statement);
    if (var)
        return !ir_set_has(&sweeper->needed, var) ||
               (statement->kind == IR_ASSIGN && statement->value->op == IR_READ && statement->value->var == var);
    if (statement->kind == IR_LABEL)
        return !map_get(&sweeper->targets, ir_label_key(statement->label));
    if (statement->kind == IR_FREE)
        return statement->address->op == IR_INTEGER;
    return (statement->kind == IR_IF || statement->kind == IR_LOOP) && only_declares(&statement->body) &&
           only_declares(&statement->otherwise);
}

static void drop_dead_reductions(const Sweeper *sweeper, IrReductionVec *reductions)
{
    size_t kept = 0;
    VEC_EACH (reduction, reductions)
        if (ir_set_has(&sweeper->needed, reduction->var))
            reductions->items[kept++] = *reduction;
    reductions->count = kept;
}

// `fall_through` is the label that an exit at the very end of the block would reach anyway, or 0.
static void sweep(Sweeper *sweeper, IrBlock *block, uint32_t fall_through)
{
    const IrBlock original = *block;
    *block = (IrBlock){0};
    const IrBuilder builder = {.ir = sweeper->ir, .block = block};
    bool is_reached = true;
    VEC_EACH (each, &original) {
        IrStmt *statement = *each;
        const uint32_t next = statement == VEC_LAST(&original) ? fall_through : 0;
        const uint32_t inner = statement->kind == IR_IF ? next : statement->kind != IR_BLOCK ? 0 : statement->label;
        sweep(sweeper, &statement->body, inner);
        sweep(sweeper, &statement->otherwise, inner);
        drop_dead_reductions(sweeper, &statement->reductions);
        is_reached |= statement->kind == IR_LABEL;
        const bool is_idle_exit = statement->kind == IR_EXIT && statement->label == next;
        if ((!is_reached && statement->kind != IR_DECLARE) || is_idle_exit || is_dead(sweeper, statement)) {
            sweeper->has_changed = true;
        } else if (statement->kind == IR_BLOCK && !map_get(&sweeper->targets, ir_label_key(statement->label))) {
            ir_append_block(&builder, &statement->body);
            sweeper->has_changed = true;
        } else {
            ir_append(&builder, statement);
            is_reached &= statement->kind != IR_EXIT && statement->kind != IR_GOTO && statement->kind != IR_STOP;
        }
    }
}

bool optimise_remove_dead_code(IrContext *ir, IrBlock *block, const IrVarSet *kept)
{
    Sweeper sweeper = {.ir = ir};
    if (kept)
        VEC_EACH (var, &kept->vars)
            ir_set_add(ir, &sweeper.needed, *var);
    mark(&sweeper, block);
    sweep(&sweeper, block, 0);
    return sweeper.has_changed;
}
