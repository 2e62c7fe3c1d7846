#include "inline/choose.h"

#include "ir/walk.h"

// Emits `if (matches) call`, and moves the builder into the `else`.
static void add_test(IrBuilder *builder, const IrStmt *call, IrExpr *matches, Name callee)
{
    IrStmt *test = ir_if(builder, matches);
    if (callee) {
        const IrBuilder inside = ir_into(builder, &test->body);
        IrStmt *plain = ir_emit(&inside, (IrStmt){IR_CALL, .var = call->var, .callee = callee, .text = call->text});
        VEC_EACH (argument, &call->arguments)
            VEC_PUSH(&builder->ir->arena, &plain->arguments, *argument);
    }
    builder->block = &test->otherwise;
}

size_t choose_callee(const Program *program, const IrBuilder *builder, const IrStmt *call)
{
    IrContext *ir = builder->ir;
    const IrChoiceVec possible = program_choices(program, call);
    const bool takes_addresses = call->callee == name_of(IR_PROCEDURE_SET);
    IrBuilder rest = *builder;

    // An address is first exchanged for its key, so that a key known after inlining leaves just one call.
    IrExpr *key = call->value;
    for (size_t i = 0; takes_addresses && i < possible.count; i++) {
        const IrChoice *choice = &possible.items[i];
        IrExpr *is_address = ir_binary(ir, IR_LESS, call->value, ir_i64(ir, IR_LEAST_PROCEDURE_KEY));
        IrExpr *matches = ir_binary(ir, IR_AND, is_address, ir_is_procedure(ir, call->value, choice->callee));
        key = ir_let(&rest, ir_select(ir, matches, ir_i64(ir, choice->key), key));
    }
    VEC_EACH (choice, &possible)
        add_test(&rest, call, ir_binary(ir, IR_EQUAL, key, ir_i64(ir, choice->key)), choice->callee);
    ir_append_block(&rest, &call->otherwise);
    return possible.count;
}
