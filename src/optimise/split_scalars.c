#include "optimise/optimise.h"

static bool has_label(const IrBlock *block)
{
    VEC_EACH (statement, block)
        if ((*statement)->kind == IR_LABEL)
            return true;
    return false;
}

// Within the block that declares it, a scalar that is given a new value owes nothing to its old one.
static bool split_block(IrContext *ir, const IrBlock *block, const IrVarSet *addressed)
{
    const bool is_in_order = !has_label(block);
    bool has_changed = false;
    IrVarSet declared = {0};
    Map renamed = {0};
    VEC_EACH (each, block) {
        IrStmt *statement = *each;
        IrVar *var = statement->var;
        if (renamed.count)
            ir_rename(ir, &IR_BLOCK_OF(statement), &renamed);
        if (statement->kind == IR_DECLARE && is_in_order && !ir_set_has(addressed, var))
            ir_set_add(ir, &declared, var);
        if (statement->kind == IR_ASSIGN && ir_set_has(&declared, var)) {
            statement->kind = IR_DECLARE;
            statement->var = ir_scalar(ir, var->type, var->name);
            map_put(&ir->scratch, &renamed, var, statement->var);
            has_changed = true;
        }
        has_changed |= split_block(ir, &statement->body, addressed);
        has_changed |= split_block(ir, &statement->otherwise, addressed);
    }
    return has_changed;
}

bool optimise_split_scalars(IrContext *ir, IrBlock *block, const IrVarSet *kept)
{
    IrVarSet untouched = optimise_addressed_scalars(ir, block);
    if (kept)
        VEC_EACH (var, &kept->vars)
            ir_set_add(ir, &untouched, *var);
    return split_block(ir, block, &untouched);
}
