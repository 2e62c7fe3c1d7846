#include "optimise/optimise.h"

enum { MAX_TRIP_COUNT = 4, MAX_UNROLLED_STATEMENTS = 200 };

static bool should_unroll(IrContext *ir, const IrStmt *loop)
{
    int64_t lower, upper;
    if (loop->kind != IR_LOOP || loop->mode == IR_PARALLEL || loop->step || loop->reductions.count ||
        !ir_is_integer(loop->lower, &lower) || !ir_is_integer(loop->upper, &upper))
        return false;
    if (upper <= lower)
        return true;
    const uint64_t trips = (uint64_t)upper - (uint64_t)lower + 1;
    return trips && trips <= MAX_TRIP_COUNT && !ir_has_statement(&loop->body, ir_is_loop) &&
           trips * ir_statements(ir, &loop->body).count <= MAX_UNROLLED_STATEMENTS;
}

static void unroll(IrContext *ir, IrStmt *loop)
{
    IrBlock copies = {0};
    const IrBuilder builder = {ir, &copies, loop->location};
    const int64_t lower = loop->lower->integer, upper = loop->upper->integer;
    for (int64_t trip = 0; lower <= upper && trip <= upper - lower; trip++) {
        const IrBlock copy = ir_clone(ir, &loop->body, NULL);
        ir_replace(ir, &copy, ir_read(ir, loop->var), ir_integer(ir, loop->var->type, lower + trip));
        ir_append_block(&builder, &copy);
    }
    *loop = (IrStmt){IR_BLOCK, loop->location, .body = copies};
}

bool optimise_unroll(IrContext *ir, IrBlock *block)
{
    bool has_changed = false;
    VEC_EACH (statement, block) {
        has_changed |= optimise_unroll(ir, &(*statement)->body);
        has_changed |= optimise_unroll(ir, &(*statement)->otherwise);
        if (should_unroll(ir, *statement)) {
            unroll(ir, *statement);
            has_changed = true;
        }
    }
    return has_changed;
}
