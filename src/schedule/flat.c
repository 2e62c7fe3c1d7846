// Choosing how a flat kernel lays out its iterations, and how many each thread takes.
#include "schedule/flat.h"

#include "analyse/reduction.h"
#include "analyse/work.h"
#include "schedule/aggregate.h"
#include "schedule/early.h"
#include "schedule/reduce.h"
#include "schedule/sift.h"

enum {
    FLAT_THREADS = 128,
    REDUCING_THREADS = 256, // each block leaves a partial result, so fewer are better
    STRIDED_MAX_BLOCKS = 1 << 20,
    // Rows share work until a thread's code has about this many nodes, past which it runs short of registers.
    ROWS_MAX_NODES = 1400,
    ROWS_MAX = 4,
    TRANSPOSING_WIDTH = 8, // so that a warp covers 4 rows, and fills whole sectors in both directions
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

void flat_require_at_most(const Flat *flat, IrExpr *count, int64_t most)
{
    IrContext *ir = flat->builder.ir;
    Version *version = flat->version;
    version->facts = ir_binary(ir, IR_AND, version->facts, ir_binary(ir, IR_LESS_EQUAL, count, ir_i64(ir, most)));
}

// What a fast version's kernel is to be like.
typedef struct Layout {
    bool is_line;
    int width; // of a box's blocks; 0 if a row may have all their threads
    int points;
} Layout;

static int choose_rows(IrContext *ir, const IrBlock *body)
{
    const size_t rows = ROWS_MAX_NODES / (ir_nodes(ir, body).count + 1);
    return rows < 1 ? 1 : rows > ROWS_MAX ? ROWS_MAX : (int)rows;
}

// `whole` has all the code of one iteration.
static Layout choose_layout(const Flat *flat, const Nest *whole, const FusedNest *fused)
{
    IrContext *ir = flat->builder.ir;
    const IrBlock *body = &whole->body;
    const bool is_light = !ir_has_statement(body, is_heavy);
    if (whole->loops.count > 1 && !ir_has_statement(body, needs_scratch)) {
        IrVar *row = whole->loops.items[whole->loops.count - 2].index;
        if (box_shares_loads_along(ir, body, row)) {
            const int rows = is_light && (!fused || fusion_may_take_rows(fused, row)) ? choose_rows(ir, body) : 1;
            const bool is_tiled = rows > 1 ? fused != NULL : is_light;
            return (Layout){.width = is_tiled ? WARP_THREADS : 0, .points = rows};
        }
        if (box_has_columns(flat, body))
            return (Layout){.width = TRANSPOSING_WIDTH, .points = 1};
    }
    return (Layout){.is_line = true, .points = is_light ? line_choose_points(ir, whole) : 1};
}

// Scratch may have room for few threads, and small blocks spread those over all the multiprocessors.
static void choose_threads(const Flat *flat, const IrBlock *body)
{
    const bool reduces = flat->nest->reductions.count, has_scratch = ir_has_statement(body, needs_scratch);
    const bool is_lean = flat->version->facts && !has_scratch && !reduction_any_is_of_array(&flat->nest->reductions);
    const int without_scratch = reduces && is_lean ? REDUCING_THREADS : FLAT_THREADS;
    kernel_choose_threads(flat->version->schedule, flat->launch->kernel, has_scratch ? WARP_THREADS : without_scratch,
                          reduces || has_scratch);
}

// 0 if there is to be a thread for each share of the iterations.
static int64_t choose_max_blocks(const Flat *flat, const Layout *layout, const IrBlock *body)
{
    const IrReductionVec *reductions = &flat->nest->reductions;
    if (!flat->version->facts || flat->version->schedule->region->has_gang_count ||
        ir_has_statement(body, needs_scratch) || reduction_any_is_of_array(reductions))
        return reduce_max_blocks(reductions, STRIDED_MAX_BLOCKS);
    // A block of light iterations is over too soon to pay for its reduction.
    return reductions->count && layout->is_line && layout->points > 1 ? REDUCE_LINE_MAX_BLOCKS : 0;
}

static int most_points(const Flat *flat, const Layout *layout)
{
    const Schedule *schedule = flat->version->schedule;
    const Kernel *kernel = flat->launch->kernel;
    const bool is_shaped_by_user = kernel->has_variable_threads || schedule->region->has_gang_count;
    if (kernel->threads < WARP_THREADS || (layout->is_line && is_shaped_by_user))
        return 1;
    return kernel->tuning.max_points ? kernel->tuning.max_points : layout->points;
}

// A short reduction then needs only one block. A light kernel can do with the registers that this leaves it.
static void allow_lone_block(const Flat *flat)
{
    Launch *launch = flat->launch;
    if (flat->version->schedule->region->has_thread_count)
        return;
    launch->usual_threads = launch->kernel->threads;
    launch->kernel->threads = MAX_BLOCK_THREADS;
    launch->kernel->has_variable_threads = true;
}

// Whether a loop loads from an address that it has just loaded, as one over a list of neighbours does.
static bool gathers_in_loop(IrContext *ir, const IrBlock *body)
{
    VEC_EACH (each, body) {
        const IrStmt *statement = *each;
        if (statement->kind == IR_LOOP
                ? work_follows_loads(ir, &statement->body)
                : gathers_in_loop(ir, &statement->body) || gathers_in_loop(ir, &statement->otherwise))
            return true;
    }
    return false;
}

// Only more threads can hide the waits of a gather. A large body has other loads to start meanwhile.
static bool should_save_registers(const Flat *flat, const IrBlock *body)
{
    enum { MAX_NODES = 1500 };
    IrContext *ir = flat->builder.ir;
    return !flat->launch->kernel->tuning.needs_registers && !ir_has_statement(body, needs_scratch) &&
           ir_nodes(ir, body).count <= MAX_NODES && gathers_in_loop(ir, body);
}

// Settles the launch's blocks, and may lower the layout's points to suit them.
static void shape_launch(const Flat *flat, Layout *layout, const IrBlock *body)
{
    Launch *launch = flat->launch;
    if (flat->nest->loops.count)
        choose_threads(flat, body);
    const int most = most_points(flat, layout);
    launch->kernel->points = layout->points = layout->points < most ? layout->points : most;
    launch->max_blocks = choose_max_blocks(flat, layout, body);
    launch->row_threads = layout->width ? layout->width : launch->kernel->threads;
    if (launch->max_blocks == REDUCE_LINE_MAX_BLOCKS)
        allow_lone_block(flat);
}

static void remark_axes(const Flat *flat, const Layout *layout)
{
    static const char *const roles[AXIS_COUNT] = {"adjacent threads (x)", "threads and blocks (y)", "blocks (z)"};
    IrContext *ir = flat->builder.ir;
    const Nest *nest = flat->nest;
    for (size_t i = 0; i < nest->loops.count; i++) {
        const size_t depth = nest->loops.count - 1 - i;
        const IrStmt *loop = nest->loops.items[i].loop;
        const char *role = layout->is_line && depth ? "threads and blocks, collapsed with the loops inside it"
                                                    : roles[depth < AXIS_COUNT ? depth : AXIS_COUNT - 1];
        const char *grouping = depth == (layout->is_line ? 0 : 1) && layout->points > 1
                                   ? arena_format(&ir->scratch, ", %d iterations a thread", layout->points)
                                   : "";
        remark_done(flat->version->remarks, REMARK_LOOPS, loop->location, "%s parallel: spread over %s%s",
                    nest_describe_loop(ir, loop), role, grouping);
    }
}

// Gives the nest its final body, for one thread's share of a box or one iteration of a line.
static void complete_body(const Flat *flat, const Layout *layout, const FusedNest *fused, bool is_fast)
{
    IrContext *ir = flat->builder.ir;
    const Roots *roots = &flat->version->schedule->roots;
    Nest *nest = flat->nest;
    const bool has_rows = !layout->is_line && layout->points > 1;
    schedule_remark_sequential(flat->version, &nest->body);
    if (has_rows)
        box_group_rows(flat, fused);
    else if (fused)
        fusion_expand(fused, &nest->loops, &nest->body);
    if (fused)
        fusion_add_preamble(fused, &nest->body);
    nest_make_sequential(ir, &nest->body);
    if (!is_fast || has_rows)
        return;
    early_hoist_loads(ir, roots, &nest->body);
    sift_loops(flat->version, nest);
    if (!layout->is_line)
        early_start_loads(ir, roots, &nest->body);
}

Launch *schedule_flat(Version *version, Nest *nest, const FusedNest *fused)
{
    Schedule *schedule = version->schedule;
    IrContext *ir = schedule->ir;
    Launch *launch = launch_new(schedule, nest->loops.count ? KERNEL_FLAT : KERNEL_SERIAL, nest->location, false);
    const Flat flat = {version, launch, nest, {ir, &launch->kernel->body, nest->location}};
    const bool is_fast = version->facts && nest->loops.count;
    Nest whole = *nest;
    if (fused)
        whole.body = fusion_whole_nest(fused).body;
    Layout layout = is_fast ? choose_layout(&flat, &whole, fused) : (Layout){.points = 1};
    shape_launch(&flat, &layout, &whole.body);
    launch->kernel->saves_registers = is_fast && should_save_registers(&flat, &whole.body);
    const bool is_direct_box = !layout.is_line && !launch->max_blocks && is_fast;
    IrExpr *interleaves_z = is_direct_box ? box_repeats_along_z(ir, &whole) : ir_bool(ir, false);
    IrExpr *skew = is_direct_box ? box_choose_skew(&flat, &whole) : ir_i64(ir, 0);
    remark_axes(&flat, &layout);
    complete_body(&flat, &layout, fused, is_fast);

    reduce_start(&flat.builder, &nest->reductions);
    if (layout.is_line)
        line_emit(&flat);
    else
        box_emit(&flat, skew);
    reduce_finish(schedule, launch, &flat.builder, &nest->reductions, true);
    if (is_fast) {
        aggregate_atomics(version, launch->kernel, VEC_LAST(&nest->loops).index);
        order_blocks(&flat, interleaves_z);
    }
    return launch;
}
