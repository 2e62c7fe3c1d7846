#include "analyse/flow.h"

// One pass carries a single bit forwards: whether the value is still there. Passes repeat until no loop head or label
// gains the bit.
typedef struct Tracer {
    IrContext *ir;
    const IrVar *var;
    const IrStmt *origin;
    Map arrivals;       // the loops and labels that the value reaches by a jump
    size_t open_labels; // those among them that were not met in the block
    bool has_grown, is_read;
} Tracer;

static bool arrive(Tracer *tracer, const void *place)
{
    if (map_get(&tracer->arrivals, place))
        return false;
    map_put(&tracer->ir->scratch, &tracer->arrivals, place, place);
    return true;
}

static bool joins_at_label(Tracer *tracer, const IrStmt *statement)
{
    if (!statement->label || !map_get(&tracer->arrivals, ir_label_key(statement->label)))
        return false;
    tracer->open_labels -= arrive(tracer, statement);
    return true;
}

static bool trace_block(Tracer *tracer, const IrBlock *block, bool is_there);

static bool trace_loop(Tracer *tracer, const IrStmt *loop, bool is_there)
{
    is_there |= map_get(&tracer->arrivals, loop) != NULL;
    const bool comes_round = trace_block(tracer, &loop->body, is_there);
    if (comes_round && !is_there)
        tracer->has_grown |= arrive(tracer, loop);
    return loop->kind != IR_REPEAT && (is_there || comes_round);
}

static bool trace_statement(Tracer *tracer, IrStmt *statement, bool is_there)
{
    if (is_there && !tracer->is_read)
        IR_EACH_SLOT (slot, statement)
            tracer->is_read |= ir_mentions(*slot, tracer->var);
    switch (statement->kind) {
    case IR_IF: {
        const bool after_body = trace_block(tracer, &statement->body, is_there);
        return trace_block(tracer, &statement->otherwise, is_there) || after_body;
    }
    case IR_LOOP:
    case IR_REPEAT:
    case IR_THREADS: // one thread may read what another left, as an iteration may
        return trace_loop(tracer, statement, is_there);
    case IR_BLOCK:
    case IR_LABEL:
        is_there = trace_block(tracer, &statement->body, is_there);
        return joins_at_label(tracer, statement) || is_there;
    case IR_EXIT:
    case IR_GOTO:
        if (is_there && arrive(tracer, ir_label_key(statement->label))) {
            tracer->open_labels++;
            tracer->has_grown |= statement->kind == IR_GOTO;
        }
        return false;
    case IR_STOP:
        return false;
    default:
        return is_there && statement->var != tracer->var;
    }
}

static bool trace_block(Tracer *tracer, const IrBlock *block, bool is_there)
{
    VEC_EACH (statement, block)
        is_there = trace_statement(tracer, *statement, is_there) || *statement == tracer->origin;
    return is_there;
}

Flow flow_from_statement(IrContext *ir, const IrBlock *block, const IrStmt *origin, const IrVar *var)
{
    Tracer tracer = {ir, var, origin, .has_grown = true};
    bool reaches_end = false;
    while (tracer.has_grown) {
        tracer.has_grown = false;
        reaches_end = trace_block(&tracer, block, origin == NULL);
    }
    return (Flow){tracer.is_read, reaches_end || tracer.open_labels > 0};
}

Flow flow_from_start(IrContext *ir, const IrBlock *block, const IrVar *var)
{
    return flow_from_statement(ir, block, NULL, var);
}
