#include "schedule/uses.h"

#include "schedule/reduce.h"

// Pointers that lead round in a circle, as in a linked list, are attached this many levels deep.
enum { MAX_REACH_DEPTH = 8 };

typedef struct Collector {
    IrContext *ir;
    Memory memory;
    IrVarSet varying;
    NestUses result;
    IrVarSet unbounded; // the bases of roots with an access that has no known range
} Collector;

static Use *use_of(Collector *collector, const Root *root)
{
    VEC_EACH (use, &collector->result.uses)
        if (use->root == root)
            return use;
    VEC_PUSH(&collector->ir->scratch, &collector->result.uses, (Use){.root = root});
    return &VEC_LAST(&collector->result.uses);
}

// Describes where `descriptor` lies within an element of its parent. Returns false if that takes more than one repeat.
static bool locate_in_parent(IrContext *ir, IrExpr *descriptor, Reach *reach, int64_t *parent_stride)
{
    const Path path = address_path(ir, descriptor);
    *reach = (Reach){descriptor, .repeat = 1};
    VEC_EACH (field, &path.fields)
        reach->offset += (*field)->integer;
    size_t repeated_depth = 0;
    VEC_EACH (subscript, &path.subscripts) {
        int64_t stride = 0;
        const bool is_constant = ir_is_integer(subscript->stride, &stride) && stride > 0;
        if (subscript->depth == 0 && subscript == path.subscripts.items && is_constant)
            *parent_stride = stride;
        if (subscript->depth == 0 || subscript->depth == repeated_depth)
            continue;
        if (repeated_depth || !is_constant)
            return false;
        repeated_depth = subscript->depth;
        reach->step = stride;
        reach->repeat = path.fields.items[repeated_depth - 1]->bytes / stride;
    }
    return true;
}

static Reach *add_child(IrContext *ir, Reach *parent, const Reach *wanted)
{
    VEC_EACH (child, &parent->children)
        if ((*child)->offset == wanted->offset &&
            address_owner((*child)->descriptor) == address_owner(wanted->descriptor))
            return *child;
    VEC_PUSH(&ir->scratch, &parent->children, arena_copy(&ir->scratch, wanted, sizeof *wanted));
    return VEC_LAST(&parent->children);
}

typedef VEC(Reach *) ReachVec;

// The reaches that the loaded pointer `base` may come from.
static ReachVec follow(Collector *collector, IrExpr *base, int depth)
{
    IrContext *ir = collector->ir;
    ReachVec found = {0};
    IrExpr *written = base->op == IR_LOAD ? address_find_step(base->operands[0], IR_DESCRIPTOR) : NULL;
    if (!written || depth == MAX_REACH_DEPTH)
        return found;
    const IrExprVec descriptors = memory_resolve(&collector->memory, written);
    VEC_EACH (descriptor, &descriptors) {
        Reach reach;
        int64_t parent_stride = 0;
        if (!locate_in_parent(ir, *descriptor, &reach, &parent_stride))
            continue;
        const Root *root = roots_find(collector->memory.roots, address_base(*descriptor));
        if (root) {
            Use *use = use_of(collector, root);
            use->element_bytes = parent_stride ? parent_stride : use->element_bytes;
            VEC_PUSH(&ir->scratch, &found, add_child(ir, &use->reach, &reach));
        } else if (address_base(*descriptor) != base) {
            const ReachVec parents = follow(collector, address_base(*descriptor), depth + 1);
            VEC_EACH (parent, &parents)
                VEC_PUSH(&ir->scratch, &found, add_child(ir, *parent, &reach));
        }
    }
    return found;
}

static IrExpr *extend(IrContext *ir, IrOp op, IrExpr *so_far, IrExpr *bound)
{
    return so_far ? ir_binary(ir, op, so_far, bound) : bound;
}

static void bound_access(Collector *collector, Use *use, const Access *access, const IndexRangeVec *ranges)
{
    IrContext *ir = collector->ir;
    Interval interval;
    if (!access->is_direct || access->type == IR_VOID ||
        !interval_of(ir, address_offset(ir, access->address), ranges, &interval) ||
        !nest_is_invariant(interval.least, &collector->varying) ||
        !nest_is_invariant(interval.greatest, &collector->varying)) {
        ir_set_add(ir, &collector->unbounded, use->root->base);
        return;
    }
    use->first_byte = extend(ir, IR_MIN, use->first_byte, interval.least);
    use->end_byte = extend(ir, IR_MAX, use->end_byte,
                           ir_binary(ir, IR_ADD, interval.greatest, ir_i64(ir, ir_type_bytes(access->type))));
}

static void add_access(Collector *collector, const Access *access, const IndexRangeVec *ranges)
{
    const Root *root = roots_find(collector->memory.roots, access->base);
    if (root) {
        Use *use = use_of(collector, root);
        use->writes |= access->writes;
        if (root->capture && root->capture->is_assumed_size)
            bound_access(collector, use, access, ranges);
        return;
    }
    const bool is_loaded = access->base->op == IR_LOAD || access->base->op == IR_CONVERT;
    collector->result.writes_anywhere |= access->writes && is_loaded;
    const ReachVec reaches = follow(collector, access->base, 0);
    VEC_EACH (reach, &reaches)
        (*reach)->writes |= access->writes;
}

static void add_block(Collector *collector, const IrBlock *block, IndexRangeVec *ranges)
{
    VEC_EACH (each, block) {
        const IrStmt *statement = *each;
        IrStmt alone = *statement;
        alone.body = alone.otherwise = (IrBlock){0};
        const AccessVec accesses = memory_accesses(&collector->memory, &IR_BLOCK_OF(&alone));
        VEC_EACH (access, &accesses)
            add_access(collector, access, ranges);
        collector->result.writes_anywhere |= statement->kind == IR_CALL;
        const size_t depth = ranges->count;
        if (statement->kind == IR_LOOP)
            VEC_PUSH(&collector->ir->scratch, ranges,
                     (IndexRange){statement->var, statement->lower, statement->upper, statement});
        add_block(collector, &statement->body, ranges);
        add_block(collector, &statement->otherwise, ranges);
        ranges->count = depth;
    }
}

NestUses uses_of_nest(Schedule *schedule, const Nest *nest)
{
    IrContext *ir = schedule->ir;
    IrStmt whole = {.kind = IR_BLOCK, .body = nest->body, .reductions = nest->reductions};
    Collector collector = {ir, memory_of(ir, &schedule->roots, &nest->body), .varying = nest_varying(ir, nest)};
    IndexRangeVec ranges = {0};
    VEC_EACH (range, &nest->loops)
        VEC_PUSH(&ir->scratch, &ranges, *range);
    add_block(&collector, &IR_BLOCK_OF(&whole), &ranges);
    // An address that is only stored must be the device's too.
    VEC_EACH (stored, &collector.memory.stored) {
        const IrExprVec addresses = memory_resolve(&collector.memory, *stored);
        VEC_EACH (address, &addresses)
            if (roots_find(&schedule->roots, address_base(*address)))
                use_of(&collector, roots_find(&schedule->roots, address_base(*address)));
    }
    VEC_EACH (reduction, &nest->reductions)
        if (!reduction->target)
            use_of(&collector, roots_find(&schedule->roots, reduce_cell_of(schedule, reduction->var)))->writes = true;

    UseVec on_host = {0};
    VEC_EACH (use, &collector.result.uses) {
        if (ir_set_has(&collector.unbounded, use->root->base))
            use->first_byte = use->end_byte = NULL;
        if (root_is_on_host(use->root))
            VEC_PUSH(&ir->scratch, &on_host, *use);
        else
            collector.result.writes_anywhere |= use->writes;
    }
    collector.result.uses = on_host;
    return collector.result;
}
