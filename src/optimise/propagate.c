#include "optimise/optimise.h"

#include "analyse/address.h"
#include "analyse/polynomial.h"

#include <string.h>

// Larger values stay in their variables, or a chain of them could grow exponentially.
enum { MAX_VALUE_NODES = 60, MAX_ADDRESS_NODES = 600 };

// What a scalar was last given, and when. The value holds while nothing that it mentions has been set since.
typedef struct Binding {
    IrVar *var;
    IrExpr *value; // NULL if unknown
    uint64_t time;
    const struct Binding *previous;
} Binding;

typedef struct Propagator {
    IrContext *ir;
    IrVarSet addressed; // may change behind our back
    Map bindings;
    VEC(const Binding *) trail;
    uint64_t clock;
    bool has_changed;
} Propagator;

static bool is_as_it_was(const Propagator *propagator, const IrExpr *expr, uint64_t time)
{
    for (int i = 0; i < expr->operand_count; i++)
        if (!is_as_it_was(propagator, expr->operands[i], time))
            return false;
    if (expr->op == IR_LOAD || expr->op == IR_INQUIRY)
        return false;
    if (expr->op != IR_READ)
        return true;
    const Binding *binding = map_get(&propagator->bindings, expr->var);
    return !ir_set_has(&propagator->addressed, expr->var) && (!binding || binding->time < time);
}

static bool is_worth_repeating(const IrExpr *value)
{
    if (ir_type_is_real(value->type) || ir_type_is_complex(value->type))
        return value->operand_count == 0;
    if (value->size > (value->type == IR_PTR ? MAX_ADDRESS_NODES : MAX_VALUE_NODES))
        return false;
    for (int i = 0; i < value->operand_count; i++)
        if (ir_type_is_real(value->operands[i]->type) || !is_worth_repeating(value->operands[i]))
            return false;
    return true;
}

static void bind(Propagator *propagator, IrVar *var, IrExpr *value)
{
    Arena *scratch = &propagator->ir->scratch;
    if (value && (var->kind != IR_SCALAR || ir_set_has(&propagator->addressed, var) || !is_worth_repeating(value)))
        value = NULL;
    Binding *binding = ARENA_NEW(scratch, Binding);
    *binding = (Binding){var, value, ++propagator->clock, map_get(&propagator->bindings, var)};
    map_put(scratch, &propagator->bindings, var, binding);
    VEC_PUSH(scratch, &propagator->trail, binding);
}

static void forget_changes_in(Propagator *propagator, const IrBlock *block)
{
    const IrVarSet changed = ir_changed_vars(propagator->ir, block);
    VEC_EACH (var, &changed.vars)
        bind(propagator, *var, NULL);
}

static IrExpr *constant_at(IrContext *ir, IrType type, IrExpr *address)
{
    const IrExpr *base = address_base(address);
    int64_t offset, integer = 0;
    if (base->op != IR_ADDRESS || base->var->kind != IR_CONSTANT ||
        !ir_is_integer(address_offset(ir, address), &offset) || offset < 0 ||
        offset > base->var->bytes - ir_type_bytes(type))
        return NULL;
    const char *bytes = (const char *)base->var->data + offset;
    if (ir_type_is_integer(type)) {
        memcpy(&integer, bytes, (size_t)ir_type_bytes(type));
        return ir_integer(ir, type, integer);
    }
    union {
        float single;
        double twice;
    } real;
    if (!ir_type_is_real(type))
        return NULL;
    memcpy(&real, bytes, (size_t)ir_type_bytes(type));
    return ir_real(ir, type, type == IR_F32 ? real.single : real.twice);
}

// A scalar that was passed to an array dummy has steps of zero after its address.
static IrExpr *plain_address(IrContext *ir, IrExpr *address)
{
    IrExpr *base = address_base(address);
    const bool is_scalar = base->op == IR_ADDRESS && base->var->kind == IR_SCALAR;
    return is_scalar && ir_is_value(address_offset(ir, address), 0) ? base : address;
}

static IrExpr *simplify(IrExpr *expr, void *context)
{
    const Propagator *propagator = context;
    IrContext *ir = propagator->ir;
    if (expr->op == IR_READ) {
        const Binding *binding = map_get(&propagator->bindings, expr->var);
        const bool holds = binding && binding->value && is_as_it_was(propagator, binding->value, binding->time);
        return holds ? binding->value : expr;
    }
    if (expr->op == IR_PAREN) // contraction was decided in lowering
        return expr->operands[0];
    if (expr->op == IR_LOAD) {
        IrExpr *constant = constant_at(ir, expr->type, expr->operands[0]);
        return constant ? constant : ir_load(ir, expr->type, plain_address(ir, expr->operands[0]));
    }
    int64_t difference;
    const bool compares = expr->op == IR_SUBTRACT || expr->op == IR_EQUAL || expr->op == IR_NOT_EQUAL;
    if (compares && ir_type_is_integer(expr->operands[0]->type) && expr->operands[1]->op != IR_INTEGER &&
        polynomial_differ_by_constant(ir, expr->operands[0], expr->operands[1], &difference)) {
        const IrType type = expr->operands[0]->type;
        return ir_binary(ir, expr->op, ir_integer(ir, type, difference), ir_zero(ir, type));
    }
    return expr;
}

static void propagate_block(Propagator *propagator, IrBlock *block);

// For a block that may be skipped, repeated or left early: nothing learnt inside it holds afterwards.
static void propagate_apart(Propagator *propagator, IrBlock *block)
{
    const size_t mark = propagator->trail.count;
    propagate_block(propagator, block);
    while (propagator->trail.count > mark) {
        const Binding *binding = propagator->trail.items[--propagator->trail.count];
        map_put(&propagator->ir->scratch, &propagator->bindings, binding->var, binding->previous);
    }
}

static void simplify_statement(Propagator *propagator, IrStmt *statement)
{
    IrContext *ir = propagator->ir;
    if (statement->kind == IR_ATOMIC)
        bind(propagator, statement->var, NULL);
    IR_EACH_SLOT (slot, statement) {
        IrExpr *simpler = ir_rewrite(ir, *slot, simplify, propagator);
        propagator->has_changed |= simpler != *slot;
        *slot = simpler;
    }
    if (statement->kind == IR_STORE) {
        const IrExpr *place = ir_load(ir, statement->value->type, plain_address(ir, statement->address));
        if (place->op == IR_READ) {
            *statement = (IrStmt){IR_ASSIGN, statement->location, place->var, statement->value, .label = 0};
            propagator->has_changed = true;
        }
    }
    if (statement->kind == IR_IF && statement->value->op == IR_INTEGER) {
        const IrBlock taken = statement->value->integer ? statement->body : statement->otherwise;
        *statement = (IrStmt){IR_BLOCK, statement->location, .body = taken};
        propagator->has_changed = true;
    }
}

static void propagate_statement(Propagator *propagator, IrStmt *statement)
{
    simplify_statement(propagator, statement);
    const IrBlock whole = IR_BLOCK_OF(statement);
    switch (statement->kind) {
    case IR_BLOCK:
    case IR_IF:
        if (statement->kind == IR_BLOCK && !statement->label && !ir_jumps_out(propagator->ir, &statement->body)) {
            propagate_block(propagator, &statement->body);
            break;
        }
        propagate_apart(propagator, &statement->body);
        propagate_apart(propagator, &statement->otherwise);
        forget_changes_in(propagator, &whole);
        break;
    case IR_LOOP:
    case IR_REPEAT:
    case IR_THREADS:
        forget_changes_in(propagator, &whole);
        propagate_apart(propagator, &statement->body);
        break;
    default:
        if (statement->var)
            bind(propagator, statement->var,
                 statement->kind == IR_DECLARE || statement->kind == IR_ASSIGN ? statement->value : NULL);
    }
}

static bool is_unstructured(const IrStmt *statement)
{
    return statement->kind == IR_GOTO || statement->kind == IR_LABEL;
}

// Control can reach a label from anywhere after the block's first goto or label.
static IrBlock unstructured_tail(const IrBlock *block)
{
    IrBlock tail = *block;
    for (; !ir_has_statement(&IR_BLOCK_OF(tail.items[0]), is_unstructured); tail.count--)
        tail.items++;
    return tail;
}

static void propagate_block(Propagator *propagator, IrBlock *block)
{
    IrVarSet unsettled = {0};
    bool has_label = false;
    VEC_EACH (statement, block) {
        if ((*statement)->kind != IR_LABEL) {
            propagate_statement(propagator, *statement);
            continue;
        }
        if (!has_label) {
            const IrBlock tail = unstructured_tail(block);
            unsettled = ir_changed_vars(propagator->ir, &tail);
        }
        has_label = true;
        VEC_EACH (var, &unsettled.vars)
            bind(propagator, *var, NULL);
    }
}

static bool synchronises(const IrStmt *statement)
{
    return statement->kind == IR_BARRIER || statement->kind == IR_FENCE;
}

// Threads that synchronise may pass values through the scalars that they share.
static void add_shared_scalars(IrContext *ir, const IrBlock *block, IrVarSet *unsteady)
{
    const IrBlock statements = ir_statements(ir, block);
    VEC_EACH (each, &statements) {
        const IrStmt *team = *each;
        if ((team->kind != IR_THREADS && team->mode != IR_PARALLEL) || !ir_has_statement(&team->body, synchronises))
            continue;
        const IrVarSet changed = ir_changed_vars(ir, &team->body), own = ir_declared_vars(ir, &team->body);
        VEC_EACH (var, &changed.vars)
            if (!ir_set_has(&own, *var))
                ir_set_add(ir, unsteady, *var);
    }
}

bool optimise_propagate(IrContext *ir, IrBlock *block)
{
    Propagator propagator = {ir, optimise_addressed_scalars(ir, block), .has_changed = false};
    if (ir_has_statement(block, synchronises))
        add_shared_scalars(ir, block, &propagator.addressed);
    propagate_block(&propagator, block);
    return propagator.has_changed;
}
