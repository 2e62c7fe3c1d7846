// Captured scalars, statics and addressed scalars: what is a value, and what is memory.
#include "schedule/schedule.h"

#include "analyse/reduction.h"
#include "optimise/optimise.h"
#include "schedule/heap.h"
#include "schedule/nest.h"

void schedule_optimise(Schedule *schedule)
{
    IrVarSet kept = {0};
    VEC_EACH (capture, &schedule->region->captures)
        if (capture->scalar && capture->sharing != IR_FIRSTPRIVATE)
            ir_set_add(schedule->ir, &kept, capture->scalar);
    optimise(schedule->ir, &schedule->body, &kept);
}

// A call that stays gets its own copy of a scalar that threads do not share.
static void copy_around_calls(IrContext *ir, IrBlock *block, const IrVarSet *unshared)
{
    const IrBlock original = *block;
    *block = (IrBlock){0};
    VEC_EACH (each, &original) {
        IrStmt *statement = *each;
        IrBlock copies_back = {0};
        const IrBuilder before = {ir, block, statement->location}, after = ir_into(&before, &copies_back);
        copy_around_calls(ir, &statement->body, unshared);
        copy_around_calls(ir, &statement->otherwise, unshared);
        VEC_EACH (argument, &statement->arguments) {
            IrVar *var = (*argument)->var;
            if ((*argument)->op != IR_ADDRESS || !ir_set_has(unshared, var))
                continue;
            IrExpr *copy = ir_let(&before, ir_read(ir, var));
            *argument = ir_address(ir, copy->var);
            ir_assign(&after, var, copy);
        }
        ir_append(&before, statement);
        ir_append_block(&before, &copies_back);
    }
}

static void add_statics(IrContext *ir, const IrBlock *block, IrVarSet *statics)
{
    const IrExprVec nodes = ir_nodes(ir, block);
    VEC_EACH (node, &nodes)
        if ((*node)->op == IR_ADDRESS && ((*node)->var->kind == IR_GLOBAL || (*node)->var->kind == IR_SAVED))
            ir_set_add(ir, statics, (*node)->var);
}

static IrVar *find_global(const IrVarSet *statics, Name symbol)
{
    VEC_EACH (var, &statics->vars)
        if ((*var)->symbol == symbol)
            return *var;
    return NULL;
}

static bool is_captured_too(const Roots *roots, Name symbol)
{
    VEC_EACH (root, &roots->list)
        if ((*root)->capture && (*root)->capture->global == symbol)
            return true;
    return false;
}

// Gives a scalar that is not declared in the region an object that starts with its value.
static void move_to_own_object(Schedule *schedule, IrVar *var)
{
    IrContext *ir = schedule->ir;
    IrBlock body = schedule->body;
    schedule->body = (IrBlock){0};
    const IrBuilder builder = {ir, &schedule->body, schedule->region->location};
    IrVar *object = ir_declare(&builder, ir_object(ir, var->name), ir_i64(ir, ir_type_bytes(var->type)))->var;
    ir_store(&builder, ir_address(ir, object), ir_read(ir, var));
    optimise_move_to_memory(ir, &body, var, ir_address(ir, object));
    ir_append_block(&builder, &body);
}

static void bind_capture(Schedule *schedule, const IrCapture *capture, const IrVarSet *addressed,
                         const IrVarSet *statics)
{
    IrContext *ir = schedule->ir;
    IrVar *scalar = capture->scalar;
    IrVar *global = find_global(statics, capture->global); // if a callee names it too
    const bool is_own_copy = scalar && capture->sharing == IR_FIRSTPRIVATE;
    if (is_own_copy && ir_set_has(addressed, scalar))
        move_to_own_object(schedule, scalar);
    if (scalar && (is_own_copy || !(global || ir_set_has(addressed, scalar)))) {
        const bool is_declared =
            !is_own_copy && capture->global && map_get(&schedule->program->declared, capture->global);
        VEC_PUSH(&ir->scratch, &schedule->scalars,
                 (CapturedScalar){capture, is_declared || capture->sharing == IR_SHARED});
        return;
    }
    if (scalar && global && global->bytes == ir_type_bytes(scalar->type)) {
        optimise_move_to_memory(ir, &schedule->body, scalar, ir_address(ir, global));
        return;
    }
    const Root *root = roots_add(
        ir, &schedule->roots,
        (Root){ROOT_CAPTURE, capture->base, capture->name, capture->is_aliasable || global, .capture = capture});
    if (scalar)
        optimise_move_to_memory(ir, &schedule->body, scalar, ir_read(ir, root->base));
}

void schedule_bind_variables(Schedule *schedule)
{
    IrContext *ir = schedule->ir;
    IrVarSet unshared = {0}, statics = {0};
    VEC_EACH (capture, &schedule->region->captures)
        if (capture->scalar && capture->sharing != IR_SHARED)
            ir_set_add(ir, &unshared, capture->scalar);
    copy_around_calls(ir, &schedule->body, &unshared);
    add_statics(ir, &schedule->body, &statics);

    const IrVarSet addressed = optimise_addressed_scalars(ir, &schedule->body);
    VEC_EACH (capture, &schedule->region->captures)
        bind_capture(schedule, capture, &addressed, &statics);
    optimise_move_addressed_scalars(ir, &schedule->body);

    Map replacements = {0};
    VEC_EACH (var, &statics.vars) {
        const bool is_aliasable = (*var)->is_aliasable || is_captured_too(&schedule->roots, (*var)->symbol);
        const Root *root =
            roots_add(ir, &schedule->roots, (Root){ROOT_STATIC, NULL, (*var)->name, is_aliasable, .var = *var});
        map_put(&ir->scratch, &replacements, ir_address(ir, *var), ir_read(ir, root->base));
    }
    ir_substitute_block(ir, &schedule->body, &replacements);
}

static void pass_statics(IrContext *ir, const IrBlock *block, const IrVarSet *statics)
{
    const IrBlock statements = ir_statements(ir, block);
    VEC_EACH (statement, &statements)
        if ((*statement)->kind == IR_CALL)
            VEC_EACH (var, &statics->vars)
                VEC_PUSH(&ir->arena, &(*statement)->arguments, ir_address(ir, *var));
}

static void prepare_procedure(Schedule *schedule, IrProcedure *procedure)
{
    IrContext *ir = schedule->ir;
    IrVarSet kept = {0};
    if (procedure->result)
        ir_set_add(ir, &kept, procedure->result);
    // Parameters and the result get locals of their own, whose address may be taken.
    IrBlock body = {0};
    const IrBuilder builder = {ir, &body, procedure->location};
    VEC_EACH (parameter, &procedure->parameters) {
        IrVar *local = *parameter;
        *parameter = ir_scalar(ir, local->type, local->name);
        ir_declare(&builder, local, ir_read(ir, *parameter));
    }
    Map renamed = {0};
    IrVar *result =
        procedure->result ? ir_declare(&builder, ir_scalar(ir, procedure->result->type, NULL), NULL)->var : NULL;
    if (result)
        map_put(&ir->scratch, &renamed, procedure->result, result);
    ir_rename(ir, &procedure->body, &renamed);
    ir_append_block(&builder, &procedure->body);
    if (result)
        ir_assign(&builder, procedure->result, ir_read(ir, result));
    nest_make_sequential(ir, &body);
    optimise(ir, &body, &kept);
    optimise_move_addressed_scalars(ir, &body);
    heap_place_objects(ir, &body, NULL);
    procedure->body = body;

    const IrExprVec nodes = ir_nodes(ir, &body);
    VEC_EACH (node, &nodes)
        if ((*node)->op == IR_INQUIRY && (*node)->integer != IR_IS_ON_DEVICE)
            diag_error(schedule->diagnostics, procedure->location,
                       "'%s' asks about teams or threads, which a procedure that is not inlined cannot do",
                       procedure->name);
}

void schedule_outlined_procedures(Schedule *schedule)
{
    IrContext *ir = schedule->ir;
    IrVarSet statics = {0};
    VEC_EACH (procedure, &schedule->outlined) {
        prepare_procedure(schedule, *procedure);
        add_statics(ir, &(*procedure)->body, &statics);
    }
    pass_statics(ir, &schedule->body, &statics);
    VEC_EACH (procedure, &schedule->outlined) {
        pass_statics(ir, &(*procedure)->body, &statics);
        VEC_EACH (var, &statics.vars) {
            VEC_PUSH(&ir->arena, &(*procedure)->parameters, ir_scalar(ir, IR_PTR, (*var)->name));
            ir_replace(ir, &(*procedure)->body, ir_address(ir, *var), ir_read(ir, VEC_LAST(&(*procedure)->parameters)));
        }
    }
}

LoopAnalysis schedule_loop_analysis(Schedule *schedule)
{
    return (LoopAnalysis){
        schedule->ir,      &schedule->roots,     &schedule->body, &schedule->returned, schedule->region->spreads_auto,
        schedule->remarks, schedule->diagnostics};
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
    const LoopAnalysis analysis = schedule_loop_analysis(schedule);
    loops_classify(&analysis);
    VEC_EACH (var, &unlisted)
        if (any_reduces(&loops, *var))
            ir_set_add(ir, &schedule->returned, *var);
    optimise(ir, &schedule->body, &schedule->returned);
}
