#include "analyse/reduction.h"

static const struct {
    IrOp op;
    const char *arithmetic, *logical;
} operators[] = {
    {IR_ADD, "+", NULL},       {IR_MULTIPLY, "*", NULL}, {IR_MIN, "min", NULL},      {IR_MAX, "max", NULL},
    {IR_AND, "iand", ".and."}, {IR_OR, "ior", ".or."},   {IR_XOR, "ieor", ".neqv."}, {IR_EQUAL, NULL, ".eqv."},
};

const char *reduction_spelling(const IrReduction *reduction)
{
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (operators[i].op == reduction->op)
            return reduction->is_logical ? operators[i].logical : operators[i].arithmetic;
    return NULL;
}

// Whether `value` is `seed` combined, by `op` alone, with operands that do not mention `var`.
static bool accumulates(const IrExpr *value, const IrExpr *seed, const IrVar *var, IrOp op)
{
    if (value == seed)
        return true;
    unsigned carriers = value->op == op ? 3 : 0; // the operands that the running value may come through
    if (op == IR_ADD && value->op == IR_SUBTRACT)
        carriers = 1;
    if (op == IR_ADD && value->op == IR_FMA)
        carriers = 4;
    int mentions = 0;
    for (int i = 0; i < value->operand_count; i++) {
        if (!ir_mentions(value->operands[i], var))
            continue;
        if (!(carriers >> i & 1) || !accumulates(value->operands[i], seed, var, op))
            return false;
        mentions++;
    }
    return mentions == 1;
}

static bool is_update(IrContext *ir, const IrStmt *assignment, const IrReduction *reduction)
{
    IrExpr *seed = ir_read(ir, reduction->var), *value = assignment->value;
    if (reduction->is_logical) {
        if (value->op != IR_CONVERT || value->operands[0]->type != IR_BOOL)
            return false;
        seed = ir_convert(ir, IR_BOOL, seed);
        value = value->operands[0];
    }
    return accumulates(value, seed, reduction->var, reduction->op);
}

// if (x > m) m = x
static bool is_conditional_extremum(IrContext *ir, const IrStmt *branch, const IrReduction *reduction)
{
    const IrExpr *test = branch->value;
    if ((reduction->op != IR_MIN && reduction->op != IR_MAX) || (test->op != IR_LESS && test->op != IR_LESS_EQUAL) ||
        branch->body.count != 1 || branch->otherwise.count)
        return false;
    const IrStmt *assignment = branch->body.items[0];
    const int own_side = reduction->op == IR_MAX ? 0 : 1;
    return assignment->kind == IR_ASSIGN && assignment->var == reduction->var &&
           test->operands[own_side] == ir_read(ir, reduction->var) && test->operands[!own_side] == assignment->value &&
           !ir_mentions(assignment->value, reduction->var);
}

static bool only_reduces(IrContext *ir, const IrBlock *block, const IrReduction *reduction)
{
    VEC_EACH (each, block) {
        IrStmt *statement = *each;
        if (statement->var == reduction->var) {
            if (statement->kind != IR_ASSIGN || !is_update(ir, statement, reduction))
                return false;
            continue;
        }
        if (statement->kind == IR_IF && is_conditional_extremum(ir, statement, reduction))
            continue;
        IR_EACH_SLOT (slot, statement)
            if (ir_mentions(*slot, reduction->var))
                return false;
        if (!only_reduces(ir, &statement->body, reduction) || !only_reduces(ir, &statement->otherwise, reduction))
            return false;
    }
    return true;
}

bool reduction_infer(IrContext *ir, const IrStmt *loop, IrVar *var, IrReduction *reduction)
{
    for (size_t i = 0; i < 2 * COUNT_OF(operators) && var->type != IR_PTR; i++) {
        *reduction = (IrReduction){operators[i / 2].op, var->type, .is_logical = i % 2, .var = var};
        if (reduction_spelling(reduction) && only_reduces(ir, &loop->body, reduction))
            return true;
    }
    return false;
}

IrExpr *reduction_operand(IrContext *ir, IrExpr *value, const IrVar *var, IrOp *op)
{
    for (int own = 0; value && own < value->operand_count; own++) {
        IrExpr *const *operands = value->operands;
        *op = value->op == IR_SUBTRACT || value->op == IR_FMA ? IR_ADD : value->op;
        if (operands[own]->op != IR_READ || operands[own]->var != var ||
            !reduction_spelling(&(IrReduction){.op = *op}) || !accumulates(value, operands[own], var, *op))
            continue;
        if (value->op == IR_FMA)
            return ir_binary(ir, IR_MULTIPLY, operands[0], operands[1]);
        return value->op == IR_SUBTRACT ? ir_unary(ir, IR_NEGATE, operands[1]) : operands[!own];
    }
    return NULL;
}

IrReduction *reduction_find(const IrReductionVec *reductions, const IrVar *var)
{
    VEC_EACH (reduction, reductions)
        if (reduction->var == var)
            return reduction;
    return NULL;
}

IrVarSet reduction_vars(IrContext *ir, const IrReductionVec *reductions)
{
    IrVarSet vars = {0};
    VEC_EACH (reduction, reductions)
        ir_set_add(ir, &vars, reduction->var);
    return vars;
}

bool reduction_any_is_of_array(const IrReductionVec *reductions)
{
    VEC_EACH (reduction, reductions)
        if (reduction->target)
            return true;
    return false;
}
