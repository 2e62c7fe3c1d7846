#include "inline/program.h"

#include "ir/walk.h"

void program_add_unit(Program *program, const IrUnit *unit)
{
    Arena *arena = &program->ir->arena;
    VEC_EACH (procedure, &unit->procedures)
        if (!map_get(&program->procedures, (*procedure)->symbol))
            map_put(arena, &program->procedures, (*procedure)->symbol, *procedure);
    VEC_EACH (symbol, &unit->declared)
        map_put(arena, &program->declared, name_of(*symbol), *symbol);
}

StringVec program_missing_callees(const Program *program, const IrRegion *region)
{
    IrContext *ir = program->ir;
    StringVec missing = {0};
    Map seen = {0};
    VEC(const IrBlock *) pending = {0};
    VEC_PUSH(&ir->scratch, &pending, &region->body);
    for (size_t next = 0; next < pending.count; next++) {
        const IrBlock statements = ir_statements(ir, pending.items[next]);
        VEC_EACH (statement, &statements) {
            const Name symbol = (*statement)->callee;
            if ((*statement)->kind != IR_CALL || map_get(&seen, symbol))
                continue;
            map_put(&ir->scratch, &seen, symbol, symbol);
            const IrProcedure *callee = map_get(&program->procedures, symbol);
            if (callee)
                VEC_PUSH(&ir->scratch, &pending, &callee->body);
            else
                VEC_PUSH(&ir->arena, &missing, symbol);
        }
    }
    return missing;
}

bool program_region_is_open(const Program *program, const IrRegion *region)
{
    return program_missing_callees(program, region).count > 0;
}
