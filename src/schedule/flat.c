#include "schedule/shapes.h"

#include "analyse/polynomial.h"
#include "schedule/reduce.h"

enum {
    FLAT_THREADS = 128,
    REDUCING_THREADS = 256, // the grid is capped, so each block has more to do
    STRIDED_MAX_BLOCKS = 1 << 20,
    DIRECT_MAX_POINTS = INT32_MAX - (1 << 23), // the last blocks may overshoot, and positions must not overflow
    GRID_MAX_Y_OR_Z = 65535,
    // Rows share work until a thread's code has about this many nodes, past which it runs short of registers.
    ROWS_MAX_NODES = 1400,
    ROWS_MAX = 4,
};

static bool needs_scratch(const IrStmt *statement)
{
    int64_t bytes;
    return ir_declares_object(statement) &&
           !(ir_is_integer(statement->value, &bytes) && bytes <= LOCAL_ARRAY_MAX_BYTES);
}

static bool is_heavy(const IrStmt *statement)
{
    return ir_is_loop(statement) || ir_declares_object(statement) ||
           (statement_has_effect(statement) && statement->kind != IR_STORE);
}

// Whether the next value of `index` reads an element that this one does, other than by not depending on it.
static bool shares_loads_along(IrContext *ir, const IrBlock *body, IrVar *index)
{
    const IrExprVec nodes = ir_nodes(ir, body);
    Map seen = {0}, next_row = {0};
    map_put(&ir->scratch, &next_row, ir_read(ir, index),
            ir_binary(ir, IR_ADD, ir_read(ir, index), ir_integer(ir, index->type, 1)));
    for (int pass = 0; pass < 2; pass++)
        VEC_EACH (node, &nodes) {
            if ((*node)->op != IR_LOAD || !ir_mentions(*node, index))
                continue;
            IrExpr *address = pass ? ir_substitute(ir, (*node)->operands[0], &next_row) : (*node)->operands[0];
            IrExpr *place = ir_index(ir, address_base(address), polynomial_normal_form(ir, address_offset(ir, address)),
                                     ir_i64(ir, 1));
            if (pass && map_get(&seen, place))
                return true;
            if (!pass)
                map_put(&ir->scratch, &seen, place, place);
        }
    return false;
}

static int choose_rows(IrContext *ir, const Nest *nest, const FusedNest *fused)
{
    if (nest->loops.count < 2)
        return 1;
    IrVar *index = nest->loops.items[nest->loops.count - 2].index;
    const IrBlock *body = fused ? &fused->one_point : &nest->body;
    if (ir_has_statement(body, is_heavy) || (fused && !fusion_may_take_rows(fused, index)) ||
        !shares_loads_along(ir, body, index))
        return 1;
    const size_t rows = ROWS_MAX_NODES / (ir_nodes(ir, body).count + 1);
    return rows < 1 ? 1 : rows > ROWS_MAX ? ROWS_MAX : (int)rows;
}

// Emits the body for `rows` values of one loop's index from `first`, which is at most `last_first`.
static void emit_rows(const IrBuilder *builder, const Nest *nest, const FusedNest *fused, size_t loop, IrVar *first,
                      int rows)
{
    IrContext *ir = builder->ir;
    IrBlock points = {0};
    IndexRangeVec ranges = {0};
    VEC_EACH (range, &nest->loops)
        VEC_PUSH(&ir->scratch, &ranges, *range);
    IndexRange *range = &ranges.items[loop];
    for (int row = 0; row < rows; row++) {
        const IrBlock copy = ir_clone(ir, &nest->body, NULL);
        ir_replace(ir, &copy, ir_read(ir, range->index),
                   ir_binary(ir, IR_ADD, ir_read(ir, first), ir_integer(ir, first->type, row)));
        ir_append_block(&(IrBuilder){.ir = ir, .block = &points}, &copy);
    }
    range->index = first;
    range->upper = ir_binary(ir, IR_SUBTRACT, range->upper, ir_integer(ir, first->type, rows - 1));
    if (fused)
        fusion_expand(fused, &ranges, &points);
    ir_append_block(builder, &points);
}

// Makes the loop on the y axis count groups of rows. A last group that is short takes its rows one by one.
static void group_rows(IrContext *ir, Nest *nest, const FusedNest *fused, int rows)
{
    const size_t loop = nest->loops.count - 2;
    const IndexRange range = nest->loops.items[loop];
    const IrType type = range.index->type;
    IrVar *group = ir_scalar(ir, type, NULL);
    IrBlock body = {0};
    const IrBuilder builder = {ir, &body, nest->location};
    IrExpr *skipped = ir_binary(ir, IR_MULTIPLY, ir_read(ir, group), ir_integer(ir, type, rows));
    IrVar *first =
        ir_declare(&builder, ir_scalar(ir, type, range.loop->text), ir_binary(ir, IR_ADD, skipped, range.lower))->var;
    IrStmt *if_full =
        ir_if(&builder, ir_binary(ir, IR_LESS_EQUAL, ir_read(ir, first),
                                  ir_binary(ir, IR_SUBTRACT, range.upper, ir_integer(ir, type, rows - 1))));
    const IrBuilder full = ir_into(&builder, &if_full->body), partial = ir_into(&builder, &if_full->otherwise);
    emit_rows(&full, nest, fused, loop, first, rows);
    IrStmt *rest = ir_loop(&partial, IR_SEQUENTIAL, ir_read(ir, first), range.upper);
    rest->step = ir_integer(ir, type, 1);
    const IrBuilder each = ir_into(&builder, &rest->body);
    emit_rows(&each, nest, fused, loop, rest->var, 1);

    IrExpr *groups = ir_binary(
        ir, IR_DIVIDE, ir_binary(ir, IR_ADD, index_range_count(ir, &range), ir_i64(ir, rows - 1)), ir_i64(ir, rows));
    nest->loops.items[loop] = (IndexRange){
        group, ir_zero(ir, type), ir_convert(ir, type, ir_binary(ir, IR_SUBTRACT, groups, ir_i64(ir, 1))), range.loop};
    nest->body = body;
}

// x and y have a loop each, and z has all the rest.
static size_t first_loop_on(const Nest *nest, int axis)
{
    return axis == AXIS_COUNT - 1 ? 0 : nest->loops.count - 1 - (size_t)axis;
}

static void remark_axes(const Version *version, const Nest *nest, int rows)
{
    static const char *const roles[AXIS_COUNT] = {"adjacent threads (x)", "threads and blocks (y)", "blocks (z)"};
    IrContext *ir = version->schedule->ir;
    for (size_t i = 0; i < nest->loops.count; i++) {
        const size_t depth = nest->loops.count - 1 - i;
        const IrStmt *loop = nest->loops.items[i].loop;
        const char *grouping =
            depth == 1 && rows > 1 ? arena_format(&ir->scratch, ", %d iterations a thread", rows) : "";
        remark_done(version->remarks, REMARK_LOOPS, loop->location, "%s parallel: spread over %s%s",
                    nest_describe_loop(ir, loop), roles[depth < AXIS_COUNT ? depth : AXIS_COUNT - 1], grouping);
    }
}

// Emits the test, or the loop over the grid, that finds this thread's position on an axis; returns the way inside.
static IrBuilder enter_axis(Version *version, Launch *launch, const IrBuilder *builder, const Nest *nest, int axis)
{
    IrContext *ir = builder->ir;
    const Hardware *hardware = &version->schedule->hardware;
    const size_t first = first_loop_on(nest, axis), end = nest->loops.count - (size_t)axis;
    const bool is_direct = launch->max_blocks == 0;
    const IrType type = is_direct ? IR_I32 : IR_I64;
    IrExpr *count = launch->extents[axis] = nest_count(ir, nest, first, end);
    IrExpr *width = ir_convert(ir, type, ir_read(ir, hardware->block_size[axis]));
    IrExpr *block = ir_read(ir, hardware->block[axis]);
    // A grid is short in y, so with no loop on z, that counts further turns of y.
    const bool goes_on_in_z = is_direct && axis == 1 && nest->loops.count == 2;
    if (goes_on_in_z)
        block =
            ir_binary(ir, IR_ADD, block,
                      ir_binary(ir, IR_MULTIPLY, ir_read(ir, hardware->block[2]), ir_read(ir, hardware->grid_size[1])));
    IrExpr *position = ir_binary(ir, IR_ADD, ir_binary(ir, IR_MULTIPLY, ir_convert(ir, type, block), width),
                                 ir_convert(ir, type, ir_read(ir, hardware->thread[axis])));
    IrStmt *entry;
    if (is_direct) {
        const int64_t most = axis == 0 || goes_on_in_z ? DIRECT_MAX_POINTS : GRID_MAX_Y_OR_Z;
        version->facts = ir_binary(ir, IR_AND, version->facts, ir_binary(ir, IR_LESS_EQUAL, count, ir_i64(ir, most)));
        position = ir_let(builder, position);
        entry = ir_if(builder, ir_binary(ir, IR_LESS, position, ir_convert(ir, type, count)));
    } else {
        IrExpr *step = ir_binary(ir, IR_MULTIPLY, ir_convert(ir, type, ir_read(ir, hardware->grid_size[axis])), width);
        entry = nest_emit_strided_loop(builder, position, count, step);
        position = ir_read(ir, entry->var);
    }
    const IrBuilder inside = ir_into(builder, &entry->body);
    nest_declare_indices(&inside, nest, first, end, position);
    return inside;
}

Launch *schedule_flat(Version *version, Nest *nest, const FusedNest *fused)
{
    Schedule *schedule = version->schedule;
    IrContext *ir = schedule->ir;
    const int axes = nest->loops.count < AXIS_COUNT ? (int)nest->loops.count : AXIS_COUNT;
    Launch *launch = launch_new(schedule, axes ? KERNEL_FLAT : KERNEL_SERIAL, nest->location, false);
    const int rows = version->facts ? choose_rows(ir, nest, fused) : 1;
    remark_axes(version, nest, rows);
    schedule_remark_sequential(version, &nest->body);
    if (rows > 1)
        group_rows(ir, nest, fused, rows);
    else if (fused)
        fusion_expand(fused, &nest->loops, &nest->body);
    if (fused)
        fusion_add_preamble(fused, &nest->body);
    nest_make_sequential(ir, &nest->body);

    const bool may_be_direct = version->facts && !ir_has_statement(&nest->body, needs_scratch);
    launch->max_blocks = reduce_max_blocks(&nest->reductions, may_be_direct ? 0 : STRIDED_MAX_BLOCKS);
    launch->kernel->threads = !axes                                                      ? 1
                              : launch->max_blocks == REDUCE_MAX_BLOCKS && may_be_direct ? REDUCING_THREADS
                                                                                         : FLAT_THREADS;
    launch->row_threads = rows > 1 && fused ? WARP_THREADS : launch->kernel->threads;

    const IrBuilder builder = {ir, &launch->kernel->body, nest->location};
    reduce_start(&builder, &nest->reductions);
    IrBuilder inside = builder;
    for (int axis = axes - 1; axis >= 0; axis--)
        inside = enter_axis(version, launch, &inside, nest, axis);
    ir_append_block(&inside, &nest->body);
    reduce_finish(schedule, launch, &builder, &nest->reductions, true);
    return launch;
}
