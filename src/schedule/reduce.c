#include "schedule/reduce.h"

#include "analyse/flow.h"
#include "analyse/reduction.h"

enum { COMBINE_THREADS = 512 };

static void accumulate(const IrBuilder *builder, const IrReduction *reduction, IrExpr *value)
{
    IrContext *ir = builder->ir;
    ir_assign(builder, reduction->var, reduction_combine(ir, reduction, ir_read(ir, reduction->var), value));
}

static IrBuilder if_zero(const IrBuilder *builder, IrExpr *value)
{
    IrContext *ir = builder->ir;
    return ir_into(builder, &ir_if(builder, ir_binary(ir, IR_EQUAL, value, ir_zero(ir, value->type)))->body);
}

void reduce_across_block(const Schedule *schedule, Kernel *kernel, const IrBuilder *builder,
                         const IrReduction *reduction)
{
    IrContext *ir = builder->ir;
    const IrType type = reduction->type;
    const int warps = kernel->threads / WARP_THREADS;
    if (!warps)
        return;
    IrExpr *own = ir_read(ir, reduction->var), *warp_threads = ir_integer(ir, IR_I32, WARP_THREADS);
    for (int distance = WARP_THREADS / 2; distance > 0; distance /= 2)
        accumulate(builder, reduction,
                   ir_let(builder, ir_math(ir, type, "shuffle_down", own, ir_integer(ir, IR_I32, distance), NULL)));
    IrExpr *by_warp = kernel_declare_shared(kernel, builder, warps * ir_type_bytes(type));
    IrExpr *rank = ir_let(builder, hardware_thread_rank(schedule));
    const IrBuilder first_lane = if_zero(builder, ir_binary(ir, IR_REMAINDER, rank, warp_threads));
    ir_store(&first_lane, reduce_element(ir, by_warp, ir_binary(ir, IR_DIVIDE, rank, warp_threads), type), own);
    kernel_emit_barrier(builder);
    ir_assign(builder, reduction->var, ir_load(ir, type, by_warp));
    for (int warp = 1; warp < warps; warp++)
        accumulate(builder, reduction, ir_load(ir, type, reduce_element(ir, by_warp, ir_i64(ir, warp), type)));
}

IrExpr *reduce_cell_of(Schedule *schedule, IrVar *var)
{
    VEC_EACH (root, &schedule->roots.list)
        if ((*root)->kind == ROOT_CELL && (*root)->var == var)
            return ir_read(schedule->ir, (*root)->base);
    return ir_read(schedule->ir,
                   roots_add(schedule->ir, &schedule->roots, (Root){ROOT_CELL, .name = var->name, .var = var})->base);
}

static void combine_partials(Schedule *schedule, Launch *launch, const IrReduction *original, IrExpr *partials)
{
    IrContext *ir = schedule->ir;
    if (!launch->combine)
        launch->combine = kernel_new(schedule, name_of(arena_format(&ir->scratch, "%s_combine", launch->kernel->name)),
                                     KERNEL_COMBINE, launch->is_for_cpu ? 1 : COMBINE_THREADS);
    Kernel *kernel = launch->combine;
    const IrBuilder builder = {ir, &kernel->body, launch->location};
    IrReduction total = *original;
    total.var =
        ir_declare(&builder, ir_scalar(ir, total.type, original->var->name), reduction_identity(ir, original))->var;
    IrStmt *loop = nest_emit_strided_loop(&builder, hardware_thread_rank(schedule), ir_read(ir, launch->blocks),
                                          ir_i64(ir, kernel->threads));
    const IrBuilder inside = ir_into(&builder, &loop->body);
    accumulate(&inside, &total,
               ir_load(ir, total.type, reduce_element(ir, partials, ir_read(ir, loop->var), total.type)));
    reduce_across_block(schedule, kernel, &builder, &total);
    const IrBuilder first_thread = if_zero(&builder, hardware_thread_rank(schedule));
    ir_store(&first_thread, reduce_cell_of(schedule, original->var),
             reduction_combine(ir, original, ir_read(ir, original->var), ir_read(ir, total.var)));
}

void reduce_finish(Schedule *schedule, Launch *launch, const IrBuilder *builder, const IrReductionVec *reductions,
                   bool threads_differ)
{
    IrContext *ir = schedule->ir;
    VEC_EACH (reduction, reductions) {
        if (reduction->target) {
            reduce_array_into_target(builder, reduction);
            continue;
        }
        if (threads_differ)
            reduce_across_block(schedule, launch->kernel, builder, reduction);
        IrExpr *partials = launch_add_scratch(schedule, launch, ir_i64(ir, ir_type_bytes(reduction->type)), "partials");
        const IrBuilder first_thread = if_zero(builder, hardware_thread_rank(schedule));
        ir_store(&first_thread, reduce_element(ir, partials, hardware_block_rank(schedule), reduction->type),
                 ir_read(ir, reduction->var));
        combine_partials(schedule, launch, reduction, partials);
    }
}

int64_t reduce_max_blocks(const IrReductionVec *reductions, int64_t otherwise)
{
    if (reduction_any_is_of_array(reductions))
        return REDUCE_ARRAY_MAX_BLOCKS;
    return reductions->count ? REDUCE_MAX_BLOCKS : otherwise;
}

static void store_assignments(IrContext *ir, IrBlock *block, IrVar *var, IrExpr *cell)
{
    const IrBlock original = *block;
    *block = (IrBlock){0};
    VEC_EACH (each, &original) {
        IrStmt *statement = *each;
        const IrBuilder builder = {ir, block, statement->location};
        ir_append(&builder, statement);
        // A loop that reduces the variable has its value only at the end.
        if (statement->var == var || reduction_find(&statement->reductions, var)) {
            ir_store(&builder, cell, ir_read(ir, var));
            continue;
        }
        store_assignments(ir, &statement->body, var, cell);
        store_assignments(ir, &statement->otherwise, var, cell);
    }
}

bool reduce_store_last_value(IrContext *ir, Nest *nest, IrVar *var, IrExpr *cell)
{
    if (nest->loops.count && flow_from_start(ir, &nest->body, var).reaches_end) {
        store_assignments(ir, &nest->body, var, cell);
        return false;
    }
    IrExpr *is_last = ir_bool(ir, true);
    VEC_EACH (range, &nest->loops)
        is_last = ir_binary(ir, IR_AND, is_last, ir_binary(ir, IR_EQUAL, ir_read(ir, range->index), range->upper));
    const IrBuilder builder = {ir, &nest->body, nest->location};
    const IrBuilder if_last = nest->loops.count ? ir_into(&builder, &ir_if(&builder, is_last)->body) : builder;
    ir_store(&if_last, cell, ir_read(ir, var));
    return true;
}
