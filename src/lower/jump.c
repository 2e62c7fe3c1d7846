#include "lower/jump.h"

#include "ir/walk.h"
#include "lower/expression.h"

struct Label {
    uint32_t number; // the user's
    uint32_t ir_label;
    const Frame *frame;
    const LabelList *list;
    bool is_reached, is_jumped_back_to;
    size_t first_jump; // where in the list's block the statement with the first jump starts
    size_t position;
    IrBlock jumps;
};

// Moves the statements of the current block from `start` on into a named block.
static void wrap_from(Lowering *self, size_t start, uint32_t label)
{
    IrBlock *block = self->out.block;
    IrStmt wrapper = {.kind = IR_BLOCK, .label = label};
    for (size_t i = start; i < block->count; i++)
        VEC_PUSH(self->arena, &wrapper.body, block->items[i]);
    block->count = start;
    ir_emit(&self->out, wrapper);
}

void target_open(Lowering *self, Target *target, const Stmt *construct, bool is_cycle)
{
    *target = (Target){self->targets, construct, is_cycle, .frame = self->frame, .start = self->out.block->count};
    self->targets = target;
}

void target_close(Lowering *self, Target *target)
{
    self->targets = target->parent;
    if (target->label)
        wrap_from(self, target->start, target->label);
}

void target_jump(Lowering *self, Target *target)
{
    frame_depart(self, target->frame);
    if (!target->label)
        target->label = ir_new_label(self->ir);
    ir_emit(&self->out, (IrStmt){.kind = IR_EXIT, .label = target->label});
}

static bool is_destination(const Target *target, const Stmt *stmt)
{
    const Stmt *construct = target->construct;
    if (stmt->kind == STMT_RETURN || !construct)
        return stmt->kind == STMT_RETURN && !construct;
    return target->is_cycle == (stmt->kind == STMT_CYCLE) &&
           (stmt->name ? stmt->name == construct->name : stmt_is_loop(construct));
}

void lower_leave(Lowering *self, const Stmt *stmt)
{
    if (stmt->value && self->alternate_return)
        ir_assign(&self->out, self->alternate_return, lower_index(self, resolve_expr(self->scope, stmt->value)));
    Target *target = self->targets;
    while (target && !is_destination(target, stmt))
        target = target->parent;
    if (!target)
        refuse(self, "a branch out of a parallel loop or compute region is not allowed");
    target_jump(self, target);
}

void labels_open(Lowering *self, LabelList *list, const StmtVec *stmts)
{
    *list = (LabelList){.start = self->out.block->count};
    VEC_EACH (stmt, stmts) {
        if (!(*stmt)->label)
            continue;
        Label *label = ARENA_NEW(self->arena, Label);
        *label = (Label){.number = (*stmt)->label, .frame = self->frame, .list = list};
        map_put(self->arena, &self->labels, ir_label_key(label->number), label);
        VEC_PUSH(self->arena, &list->labels, label);
    }
}

void labels_reach(Lowering *self, LabelList *list, const Stmt *stmt)
{
    list->current = self->out.block->count - list->start;
    Label *label = stmt->label ? map_get(&self->labels, ir_label_key(stmt->label)) : NULL;
    if (label && label->list == list) {
        label->is_reached = true;
        label->position = list->current;
    }
}

void lower_goto(Lowering *self, uint32_t number)
{
    Label *label = number ? map_get(&self->labels, ir_label_key(number)) : NULL;
    if (!label)
        refuse(self, "a branch to label %u, which lies %s, is not allowed", number,
               self->region ? "outside the compute region or in another block" : "in another block");
    frame_depart(self, label->frame);
    if (!label->jumps.count) {
        label->ir_label = ir_new_label(self->ir);
        label->first_jump = label->list->current;
    }
    label->is_jumped_back_to |= label->is_reached;
    VEC_PUSH(self->arena, &label->jumps, ir_emit(&self->out, (IrStmt){.kind = IR_GOTO, .label = label->ir_label}));
}

// Emits the statements of `flat` again, now with their labels. `origins` tells for each statement emitted so far where
// in `flat` it starts, so that a new block can take in whole the earlier ones that it overlaps.
static void place_labels(Lowering *self, const LabelList *list, const IrBlock *flat, bool is_structured)
{
    size_t *origins = ARENA_ARRAY(self->arena, size_t, flat->count + list->labels.count + 1);
    IrBlock *block = self->out.block;
    size_t next = 0;
    for (size_t i = 0; i <= list->labels.count; i++) {
        const Label *label = i < list->labels.count ? list->labels.items[i] : NULL;
        for (; next < (label ? label->position : flat->count); next++) {
            origins[block->count] = next;
            ir_append(&self->out, flat->items[next]);
        }
        if (!label || !label->jumps.count)
            continue;
        if (!is_structured) {
            ir_emit(&self->out, (IrStmt){.kind = IR_LABEL, .label = label->ir_label});
            continue;
        }
        size_t start = block->count - 1;
        while (origins[start] > label->first_jump)
            start--;
        wrap_from(self, start, label->ir_label);
        VEC_EACH (jump, &label->jumps)
            (*jump)->kind = IR_EXIT;
    }
}

void labels_close(Lowering *self, LabelList *list)
{
    bool has_jumps = false, is_structured = true;
    VEC_EACH (label, &list->labels) {
        map_put(self->arena, &self->labels, ir_label_key((*label)->number), NULL);
        if ((*label)->jumps.count && !(*label)->is_reached)
            refuse(self, "the label %u is defined twice", (*label)->number);
        has_jumps |= (*label)->jumps.count > 0;
        is_structured &= !(*label)->is_jumped_back_to;
    }
    if (!has_jumps)
        return;
    IrBlock *block = self->out.block, labelled = {0};
    const IrBlock flat = {.items = block->items + list->start, .count = block->count - list->start};
    emit_into(self, &labelled);
    place_labels(self, list, &flat, is_structured);
    emit_into(self, block);
    block->count = list->start;
    emit_block(self, &labelled);
}
