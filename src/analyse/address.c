#include "analyse/address.h"

#include "analyse/polynomial.h"

bool address_is_step(const IrExpr *address)
{
    return address->op == IR_INDEX || address->op == IR_FIELD || address->op == IR_DESCRIPTOR;
}

IrExpr *address_base(IrExpr *address)
{
    while (address_is_step(address))
        address = address->operands[0];
    return address;
}

IrExpr *address_find_step(IrExpr *address, IrOp op)
{
    for (; address_is_step(address); address = address->operands[0])
        if (address->op == op)
            return address;
    return NULL;
}

IrExpr *address_offset(IrContext *ir, IrExpr *address)
{
    IrExpr *offset = ir_i64(ir, 0);
    for (; address_is_step(address); address = address->operands[0]) {
        if (address->op == IR_FIELD)
            offset = ir_binary(ir, IR_ADD, offset, ir_i64(ir, address->integer));
        else if (address->op == IR_INDEX)
            offset =
                ir_binary(ir, IR_ADD, offset, ir_binary(ir, IR_MULTIPLY, address->operands[1], address->operands[2]));
    }
    return offset;
}

IrExpr *address_rebase(IrContext *ir, IrExpr *address, IrExpr *base)
{
    if (!address_is_step(address))
        return base;
    IrExpr step = *address;
    step.operands[0] = address_rebase(ir, address->operands[0], base);
    return ir_expr(ir, step);
}

static void add_subscript(IrContext *ir, Path *path, const IrExpr *step)
{
    IrExpr *stride = polynomial_normal_form(ir, step->operands[2]);
    VEC_EACH (subscript, &path->subscripts)
        if (subscript->depth == path->fields.count && subscript->stride == stride) {
            subscript->index = polynomial_normal_form(ir, ir_binary(ir, IR_ADD, subscript->index, step->operands[1]));
            subscript->is_rebased = true;
            return;
        }
    VEC_PUSH(&ir->scratch, &path->subscripts,
             (Subscript){polynomial_normal_form(ir, step->operands[1]), stride, path->fields.count, false});
}

Path address_path(IrContext *ir, IrExpr *address)
{
    if (!address_is_step(address))
        return (Path){0};
    Path path = address_path(ir, address->operands[0]);
    if (address->op == IR_INDEX)
        add_subscript(ir, &path, address);
    else if (address->op == IR_FIELD)
        VEC_PUSH(&ir->scratch, &path.fields, address);
    return path;
}

bool path_fields_are_disjoint(const Path *a, const Path *b)
{
    for (size_t i = 0; i < a->fields.count && i < b->fields.count; i++) {
        const IrExpr *left = a->fields.items[i], *right = b->fields.items[i];
        if (!left->bytes || !right->bytes)
            return false;
        if (left->integer + left->bytes <= right->integer || right->integer + right->bytes <= left->integer)
            return true;
        if (left->integer != right->integer || left->bytes != right->bytes)
            return false;
    }
    return false;
}

bool path_has_same_shape(const Path *a, const Path *b)
{
    if (a->subscripts.count != b->subscripts.count || a->fields.count != b->fields.count)
        return false;
    for (size_t i = 0; i < a->subscripts.count; i++)
        if (a->subscripts.items[i].stride != b->subscripts.items[i].stride ||
            a->subscripts.items[i].depth != b->subscripts.items[i].depth)
            return false;
    for (size_t i = 0; i < a->fields.count; i++)
        if (a->fields.items[i]->integer != b->fields.items[i]->integer)
            return false;
    return true;
}
