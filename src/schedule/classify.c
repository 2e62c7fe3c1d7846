// The region's side of classifying loops: its own reductions, and the scalars that go back to the host.
#include "schedule/schedule.h"

#include "analyse/reduction.h"
#include "optimise/optimise.h"

LoopAnalysis schedule_loop_analysis(Schedule *schedule)
{
    return (LoopAnalysis){schedule->ir,
                          &schedule->roots,
                          &schedule->body,
                          &schedule->returned,
                          schedule->region->spreads_auto,
                          schedule->remarks,
                          schedule->diagnostics,
                          .directive = schedule->region->is_openmp ? "!$omp loop" : "!$acc loop independent"};
}

static void list_outermost_parallel_loops(IrContext *ir, const IrBlock *block, IrBlock *loops)
{
    VEC_EACH (statement, block) {
        if ((*statement)->kind == IR_LOOP && (*statement)->mode == IR_PARALLEL) {
            VEC_PUSH(&ir->scratch, loops, *statement);
            continue;
        }
        list_outermost_parallel_loops(ir, &(*statement)->body, loops);
        list_outermost_parallel_loops(ir, &(*statement)->otherwise, loops);
    }
}

static bool any_reduces(const IrBlock *loops, const IrVar *var)
{
    VEC_EACH (loop, loops)
        if (reduction_find(&(*loop)->reductions, var))
            return true;
    return false;
}

static void hand_down_region_reductions(Schedule *schedule, const IrBlock *loops)
{
    VEC_EACH (loop, loops) {
        const IrVarSet changed = ir_changed_vars(schedule->ir, &(*loop)->body);
        VEC_EACH (scalar, &schedule->scalars) {
            IrReduction reduction = scalar->capture->reduction;
            reduction.var = scalar->capture->scalar;
            if (scalar->capture->is_reduced && ir_set_has(&changed, reduction.var) &&
                !reduction_find(&(*loop)->reductions, reduction.var))
                VEC_PUSH(&schedule->ir->arena, &(*loop)->reductions, reduction);
        }
    }
}

// A loop's index is private as a matter of course.
static void remark_privates(const Schedule *schedule, const IrVarSet *privatised)
{
    Map indices = {0};
    const IrBlock statements = ir_statements(schedule->ir, &schedule->region->body);
    VEC_EACH (statement, &statements)
        if ((*statement)->kind == IR_LOOP && (*statement)->text)
            map_put(&schedule->ir->scratch, &indices, (*statement)->text, *statement);
    VEC_EACH (capture, &schedule->region->captures)
        if (capture->scalar && ir_set_has(privatised, capture->scalar) && !map_get(&indices, capture->name))
            remark_about(schedule->remarks, schedule->region->location, capture->name, "private(@), inferred");
}

void schedule_classify_loops(Schedule *schedule)
{
    IrContext *ir = schedule->ir;
    IrBlock loops = {0};
    list_outermost_parallel_loops(ir, &schedule->body, &loops);
    hand_down_region_reductions(schedule, &loops);

    const IrVarSet changed = ir_changed_vars(ir, &schedule->body);
    IrVarVec unlisted = {0};
    VEC_EACH (scalar, &schedule->scalars) {
        const IrCapture *capture = scalar->capture;
        if (!ir_set_has(&changed, capture->scalar) || capture->is_dead_after)
            continue;
        if (scalar->is_on_device || capture->sharing == IR_IMPLICIT_COPY)
            ir_set_add(ir, &schedule->returned, capture->scalar);
        else if (capture->sharing == IR_IMPLICIT && !any_reduces(&loops, capture->scalar))
            VEC_PUSH(&ir->scratch, &unlisted, capture->scalar);
    }
    IrVarSet privatised = {0};
    LoopAnalysis analysis = schedule_loop_analysis(schedule);
    analysis.privatised = &privatised;
    analysis.gangs = schedule->region->kind == IR_LEAGUE ? &schedule->gangs : NULL;
    loops_classify(&analysis);
    remark_privates(schedule, &privatised);
    VEC_EACH (var, &unlisted)
        if (any_reduces(&loops, *var))
            ir_set_add(ir, &schedule->returned, *var);
    optimise(ir, &schedule->body, &schedule->returned);
}
