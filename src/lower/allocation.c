#include "lower/allocation.h"

#include "ir/descriptor.h"
#include "lower/derived.h"
#include "lower/designator.h"
#include "lower/expression.h"
#include "lower/pointer.h"

// The values that gfortran gives to stat=.
enum { STAT_NOT_ALLOCATED = 1, STAT_CANNOT_ALLOCATE = 5014 };

static IrExpr *base_of(Lowering *self, IrExpr *descriptor)
{
    return ir_descriptor_load(self->ir, descriptor, IR_PART_BASE, 0);
}

void allocation_release(Lowering *self, const Symbol *symbol, IrExpr *descriptor)
{
    if (symbol->type.category == TYPE_DERIVED && derived_complete(symbol->type.derived)->has_allocatable) {
        IrBlock *outside = emit_if(self, against_zero(self, IR_NOT_EQUAL, base_of(self, descriptor)));
        const Value target = pointer_target(self, symbol, descriptor);
        derived_release(self, &target);
        emit_into(self, outside);
    }
    ir_emit(&self->out, (IrStmt){.kind = IR_FREE, .address = base_of(self, descriptor)});
}

void allocation_clear(Lowering *self, const Symbol *symbol, IrExpr *descriptor)
{
    allocation_release(self, symbol, descriptor);
    pointer_nullify(self, descriptor);
}

// Reports a failure through `stat`, or if that is NULL by ending the program. Then goes into the block for success.
static IrBlock *unless_failed(Lowering *self, IrExpr *failed, const Value *stat, int code, const char *message)
{
    if (!stat) {
        emit_check(self, failed, message);
        return self->out.block;
    }
    IrStmt *test = ir_if(&self->out, failed);
    IrBlock *outside = emit_into(self, &test->body);
    value_write(self, stat, i64(self, code));
    emit_into(self, &test->otherwise);
    return outside;
}

// Returns the new target, and leaves the builder in the block that runs on success.
static Value allocate(Lowering *self, const Symbol *symbol, IrExpr *descriptor, const Value *mold, const Value *stat)
{
    if (symbol->type.is_class)
        refuse(self, "a kernel cannot allocate the polymorphic '%s'", symbol->name);
    Value target = {.type = symbol->type, .shape = mold->shape};
    if (symbol->type.category == TYPE_CHARACTER)
        target.length = i64(self, symbol->type.length);
    value_reshape(self, &target, symbol->rank);
    for (int d = 0; d < target.rank; d++)
        target.shape->vectors[d] = NULL;
    value_make_contiguous(self, &target);
    IrExpr *bytes =
        binary(self, IR_MAX, multiply(self, value_count(self, &target), element_bytes(self, &target)), i64(self, 1));
    IrVar *memory = emit_scalar(self, IR_PTR, NULL);
    ir_emit(&self->out, (IrStmt){.kind = IR_ALLOCATE, .var = memory, .value = bytes, .text = symbol->name});
    target.base = ir_read(self->ir, memory);
    unless_failed(self, against_zero(self, IR_EQUAL, target.base), stat, STAT_CANNOT_ALLOCATE,
                  arena_format(self->arena, "the device's heap has no room for '%s'", symbol->name));
    pointer_set(self, descriptor, &target);
    derived_initialise(self, &target);
    return target;
}

void allocation_fit(Lowering *self, const Symbol *symbol, IrExpr *descriptor, const Value *mold)
{
    const Value current = pointer_target(self, symbol, descriptor);
    IrExpr *is_unfit = against_zero(self, IR_EQUAL, current.base);
    for (int d = 0; d < current.rank; d++)
        is_unfit = binary(self, IR_OR, is_unfit,
                          binary(self, IR_NOT_EQUAL, current.shape->extents[d], mold->shape->extents[d]));
    IrBlock *outside = emit_if(self, is_unfit);
    allocation_release(self, symbol, descriptor);
    allocate(self, symbol, descriptor, mold, NULL);
    emit_into(self, outside);
}

void allocation_copy(Lowering *self, const Symbol *symbol, IrExpr *descriptor, const Value *source, IrExpr *exists)
{
    IrStmt *test = ir_if(&self->out, exists);
    IrBlock *outside = emit_into(self, &test->otherwise);
    allocation_clear(self, symbol, descriptor);
    emit_into(self, &test->body);
    const Value kept = value_keep(self, *source);
    allocation_fit(self, symbol, descriptor, &kept);
    Value target = value_keep(self, pointer_target(self, symbol, descriptor));
    for (int d = 0; d < target.rank; d++)
        target.shape->lowers[d] = kept.shape->lowers[d];
    pointer_set(self, descriptor, &target);
    derived_assign_all(self, &target, &kept);
    emit_into(self, outside);
}

static const Term *control_of(Lowering *self, const Stmt *stmt, const char *keyword)
{
    const Expr *control = expr_find_keyword(&stmt->controls, keyword);
    return control ? resolve_expr(self->scope, control) : NULL;
}

// Sets the variable to 0 and returns it; NULL if there is none.
static const Value *begin_status(Lowering *self, const Term *variable)
{
    if (!variable)
        return NULL;
    Value *stat = ARENA_NEW(self->arena, Value);
    *stat = value_keep(self, lower_target(self, variable));
    value_write(self, stat, i64(self, 0));
    return stat;
}

void lower_allocate(Lowering *self, const Stmt *stmt)
{
    const Term *source = control_of(self, stmt, "source"), *mold = source ? source : control_of(self, stmt, "mold");
    const Value pattern = mold ? value_keep(self, lower_value(self, mold)) : (Value){0};
    const Value *stat = begin_status(self, control_of(self, stmt, "stat"));
    VEC_EACH (item, &stmt->items) {
        const Term *object = resolve_expr(self->scope, *item);
        IrExpr *descriptor = lower_changed_descriptor(self, object);
        const Symbol *symbol = designator_last_symbol(object);
        Value bounded = pattern;
        if (designator_last_subscripts(object))
            pointer_apply_bounds(self, &bounded, designator_last_subscripts(object));
        if (bounded.rank != symbol->rank)
            refuse(self, "the bounds of '%s' are missing", symbol->name);
        IrBlock *outside = self->out.block;
        if (symbol->is_allocatable)
            unless_failed(self, against_zero(self, IR_NOT_EQUAL, base_of(self, descriptor)), stat, STAT_CANNOT_ALLOCATE,
                          arena_format(self->arena, "'%s' is allocated already", symbol->name));
        const Value target = allocate(self, symbol, descriptor, &bounded, stat);
        if (source)
            derived_assign_all(self, &target, &pattern);
        emit_into(self, outside);
    }
}

void lower_deallocate(Lowering *self, const Stmt *stmt)
{
    const Value *stat = begin_status(self, control_of(self, stmt, "stat"));
    VEC_EACH (item, &stmt->items) {
        const Term *object = resolve_expr(self->scope, *item);
        IrExpr *descriptor = lower_changed_descriptor(self, object);
        const Symbol *symbol = designator_last_symbol(object);
        IrBlock *outside =
            unless_failed(self, against_zero(self, IR_EQUAL, base_of(self, descriptor)), stat, STAT_NOT_ALLOCATED,
                          arena_format(self->arena, "'%s' is not allocated", symbol->name));
        allocation_clear(self, symbol, descriptor);
        emit_into(self, outside);
    }
}

void lower_move_alloc(Lowering *self, const Term *call)
{
    const Term *from = call->arguments.items[0], *to = call->arguments.items[1];
    IrExpr *giver = lower_changed_descriptor(self, from), *taker = lower_changed_descriptor(self, to);
    const Value target = value_keep(self, pointer_target(self, designator_last_symbol(from), giver));
    pointer_nullify(self, giver);
    allocation_release(self, designator_last_symbol(to), taker);
    pointer_set(self, taker, &target);
    begin_status(self, call->arguments.items[2]);
}
