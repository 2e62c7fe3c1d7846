#include "analyse/loops.h"

#include "analyse/dependence.h"
#include "analyse/flow.h"
#include "analyse/reduction.h"

// A loop of so few iterations, with no loop inside, is not worth a thread each.
enum { TINY_TRIP_COUNT = 8 };

typedef struct Classifier {
    const LoopAnalysis *analysis;
    Memory memory;
} Classifier;

// The loops around the one being classified.
typedef struct Enclosing {
    const IrStmt *loop;
    const struct Enclosing *outer;
} Enclosing;

bool loop_is_marked_parallel(const IrStmt *statement)
{
    return statement->kind == IR_LOOP && statement->mode == IR_PARALLEL;
}

bool loop_may_spread(const IrStmt *statement)
{
    if (statement->kind != IR_LOOP || statement->mode == IR_SEQUENTIAL)
        return false;
    int64_t lower, upper;
    return statement->mode == IR_PARALLEL || !ir_is_integer(statement->lower, &lower) ||
           !ir_is_integer(statement->upper, &upper) || upper - TINY_TRIP_COUNT >= lower ||
           ir_has_statement(&statement->body, ir_is_loop);
}

static bool is_needed(const LoopAnalysis *analysis, Flow onwards, const IrVar *var)
{
    return onwards.is_read || (onwards.reaches_end && ir_set_has(analysis->returned, var));
}

bool loops_is_live_after(const LoopAnalysis *analysis, const IrStmt *statement, const IrVar *var)
{
    return is_needed(analysis, flow_from_statement(analysis->ir, analysis->body, statement, var), var);
}

void loops_privatise(IrContext *ir, IrStmt *loop, const IrVarSet *scalars)
{
    const IrBlock body = loop->body;
    loop->body = (IrBlock){0};
    const IrBuilder builder = {ir, &loop->body, loop->location};
    Map renamed = {0};
    const Flow *flows = flow_of_each(ir, &body, NULL, &scalars->vars);
    VEC_EACH (var, &scalars->vars) {
        IrExpr *initial = flows[var - scalars->vars.items].is_read ? ir_read(ir, *var) : NULL;
        IrVar *own = ir_declare(&builder, ir_scalar(ir, (*var)->type, (*var)->name), initial)->var;
        map_put(&ir->scratch, &renamed, *var, own);
    }
    ir_rename(ir, &body, &renamed);
    ir_append_block(&builder, &body);
}

static bool is_set_afresh(IrContext *ir, const IrStmt *loop, const IrVar *var)
{
    const IrBlock statements = ir_statements(ir, &loop->body);
    VEC_EACH (statement, &statements)
        if ((*statement)->kind == IR_ASSIGN && (*statement)->var == var && !ir_mentions((*statement)->value, var))
            return true;
    return false;
}

// Whether a scalar that an iteration may read before setting it is a running value. Otherwise it is a temporary whose
// setting and reading are under conditions that we cannot tell to be the same.
static bool is_running_value(IrContext *ir, const IrStmt *loop, const IrVar *var, Flow flow)
{
    return flow.is_updated || !is_set_afresh(ir, loop, var);
}

// The scalars that a loop sets and that outlive an iteration, with where their values go.
typedef struct Outliving {
    IrVarVec vars;
    const Flow *inside; // from the start of an iteration
    const Flow *after;  // from the end of the loop
} Outliving;

static Outliving find_outliving(const LoopAnalysis *analysis, const IrStmt *loop)
{
    IrContext *ir = analysis->ir;
    const IrVarSet changed = ir_changed_vars(ir, &loop->body), own = ir_declared_vars(ir, &loop->body);
    IrVarVec vars = {0};
    VEC_EACH (var, &changed.vars)
        if ((*var)->kind == IR_SCALAR && !ir_set_has(&own, *var))
            VEC_PUSH(&ir->scratch, &vars, *var);
    return (Outliving){vars, flow_of_each(ir, &loop->body, NULL, &vars), flow_of_each(ir, analysis->body, loop, &vars)};
}

static void make_private(const LoopAnalysis *analysis, IrStmt *loop, const IrVarSet *privates)
{
    if (!privates->vars.count)
        return;
    loops_privatise(analysis->ir, loop, privates);
    VEC_EACH (var, &privates->vars)
        ir_set_add(analysis->ir, analysis->privatised, *var);
}

// The loops of a collapsed nest share the reductions of the outermost.
static const IrReduction *declared_reduction(const Enclosing *enclosing, const IrVar *var)
{
    const Location location = enclosing->loop->location;
    for (; enclosing && enclosing->loop->location.line == location.line &&
           enclosing->loop->location.column == location.column && enclosing->loop->location.file == location.file;
         enclosing = enclosing->outer) {
        const IrReduction *reduction = reduction_find(&enclosing->loop->reductions, var);
        if (reduction)
            return reduction;
    }
    return NULL;
}

// Returns the obstacle that a scalar which outlives an iteration puts in the way of spreading the loop, or NULL.
// `flow` is that of its value at the start of an iteration.
static const char *settle_scalar(const LoopAnalysis *analysis, IrStmt *loop, const Enclosing *enclosing, IrVar *var,
                                 Flow flow, bool is_live, IrVarSet *privates)
{
    IrContext *ir = analysis->ir;
    const IrReduction *declared = declared_reduction(enclosing, var);
    if (declared) {
        if (!reduction_find(&loop->reductions, var))
            VEC_PUSH(&ir->arena, &loop->reductions, *declared);
        return NULL;
    }
    IrReduction inferred;
    if (flow.is_read && reduction_infer(ir, loop, var, &inferred)) {
        inferred.is_inferred = true;
        VEC_PUSH(&ir->arena, &loop->reductions, inferred);
        return NULL;
    }
    if (!is_live)
        ir_set_add(ir, privates, var);
    if (loop->mode != IR_AUTO) {
        if (!flow.is_read)
            return NULL;
        const bool is_guarded = ir_has_statement(&loop->body, statement_is_fence); // as in a critical section
        if (!is_guarded && !(is_live && is_running_value(ir, loop, var, flow)))
            return NULL;
        diag_warning(analysis->diagnostics, loop->location,
                     "this loop runs in order: it passes '%s' from one iteration to the next, and not as a "
                     "reduction",
                     ir_var_name(var));
        diag_help(analysis->diagnostics, "set '%s' in each iteration before it is read, or only accumulate it",
                  ir_var_name(var));
    }
    if (flow.is_read)
        return arena_format(
            &ir->scratch,
            "it passes %s from one iteration to the next; work it out from the index, or only accumulate it",
            ir_var_name(var));
    if (is_live && flow.reaches_end)
        return arena_format(
            &ir->scratch,
            "only some iterations set %s, which is read afterwards; find the last of them with a max reduction",
            ir_var_name(var));
    return NULL;
}

// Whether only gangs need divide it: it names no other level, and is outermost or collapsed with a loop that is.
static bool can_be_left_to_gangs(const IrStmt *loop, const Enclosing *enclosing)
{
    for (; !loop->levels && enclosing; enclosing = enclosing->outer)
        if (enclosing->loop->mode == IR_PARALLEL && enclosing->loop->location.line != loop->location.line)
            return false;
    return !(loop->levels & ~(unsigned)IR_LEVEL_GANG);
}

// `do concurrent` allows a workspace that each iteration defines before it reads, and the other models' users forget
// `private`. Either way, running in order gives the right answer.
static const char *check_workspace(const Classifier *classifier, IrStmt *loop, const Enclosing *enclosing)
{
    const LoopAnalysis *analysis = classifier->analysis;
    IrVarSet accumulators = {0};
    for (const Enclosing *around = enclosing; around; around = around->outer)
        VEC_EACH (reduction, &around->loop->reductions)
            ir_set_add(analysis->ir, &accumulators, reduction->var);
    const char *name = dependence_shared_workspace(&classifier->memory, loop, &accumulators, &(IrVarSet){0});
    if (name && analysis->gangs && can_be_left_to_gangs(loop, enclosing)) {
        const IrVarSet own = ir_declared_vars(analysis->ir, analysis->body);
        name = dependence_shared_workspace(&classifier->memory, loop, &accumulators, &own);
        if (!name) {
            loop->levels = IR_LEVEL_GANG;
            analysis->gangs->have_workspace = true;
        }
    }
    if (!name)
        return NULL;
    diag_warning(analysis->diagnostics, loop->location,
                 "this loop runs in order: its iterations write and read the same elements of '%s'", name);
    diag_help(analysis->diagnostics, "list '%s' in a private, local or reduction clause", name);
    return arena_format(&analysis->ir->scratch, "its iterations share %s; make it private", name);
}

static const char *suggest_directive(const LoopAnalysis *analysis, const char *obstacle)
{
    return arena_format(&analysis->ir->scratch, "%s; if its iterations are independent, say so with '%s'", obstacle,
                        analysis->directive);
}

static const char *find_obstacle(const Classifier *classifier, IrStmt *loop, const Enclosing *enclosing)
{
    const LoopAnalysis *analysis = classifier->analysis;
    IrContext *ir = analysis->ir;
    if (ir_jumps_out(ir, &loop->body))
        return "it may be left early; replace the jump by a reduction, of a flag or of the first index";
    if (loop->mode == IR_AUTO && !analysis->spreads_auto)
        return suggest_directive(analysis, "no directive asks for it");
    const char *obstacle = loop->mode == IR_AUTO ? dependence_obstacle(&classifier->memory, loop) : NULL;
    if (obstacle)
        return suggest_directive(analysis, obstacle);
    if (loop->mode == IR_PARALLEL && !ir_has_statement(&loop->body, statement_is_fence))
        obstacle = check_workspace(classifier, loop, enclosing);
    if (obstacle)
        return obstacle;
    const Outliving outliving = find_outliving(analysis, loop);
    IrVarSet privates = {0};
    for (size_t i = 0; i < outliving.vars.count && !obstacle; i++) {
        IrVar *var = outliving.vars.items[i];
        obstacle = settle_scalar(analysis, loop, enclosing, var, outliving.inside[i],
                                 is_needed(analysis, outliving.after[i], var), &privates);
    }
    if (!obstacle)
        make_private(analysis, loop, &privates);
    return obstacle;
}

// A scalar that is set under a condition, or in a loop that may not run, seems to reach the next iteration. A directive
// says that it does not. Settling that first keeps the loops inside from seeming to set it for the code after them.
static void privatise_ahead(const LoopAnalysis *analysis, IrStmt *loop, const Enclosing *enclosing)
{
    IrContext *ir = analysis->ir;
    if (!ir_has_statement(&loop->body, loop_may_spread) || ir_has_statement(&loop->body, statement_is_fence) ||
        ir_jumps_out(ir, &loop->body))
        return;
    const Outliving outliving = find_outliving(analysis, loop);
    IrVarSet privates = {0};
    for (size_t i = 0; i < outliving.vars.count; i++) {
        IrVar *var = outliving.vars.items[i];
        if (outliving.inside[i].is_read && !is_needed(analysis, outliving.after[i], var) &&
            !declared_reduction(enclosing, var) && !is_running_value(ir, loop, var, outliving.inside[i]))
            ir_set_add(ir, &privates, var);
    }
    make_private(analysis, loop, &privates);
}

static void classify_block(Classifier *classifier, const IrBlock *block, const Enclosing *outer, bool is_in_parallel)
{
    VEC_EACH (each, block) {
        IrStmt *statement = *each;
        const bool is_candidate = statement->kind == IR_LOOP && statement->mode != IR_SEQUENTIAL;
        const Enclosing enclosing = {statement, outer};
        if (loop_is_marked_parallel(statement))
            privatise_ahead(classifier->analysis, statement, &enclosing);
        classify_block(classifier, &statement->body, is_candidate ? &enclosing : outer,
                       is_in_parallel || (is_candidate && statement->mode == IR_PARALLEL));
        classify_block(classifier, &statement->otherwise, outer, is_in_parallel);
        if (!is_candidate)
            continue;
        const char *obstacle = find_obstacle(classifier, statement, &enclosing);
        if (obstacle && (!is_in_parallel || statement->mode == IR_PARALLEL))
            remark_not_done(classifier->analysis->remarks, REMARK_LOOPS, statement->location,
                            "loop not spread over threads: %s", obstacle);
        if (obstacle && statement->mode == IR_PARALLEL && !is_in_parallel && classifier->analysis->gangs)
            classifier->analysis->gangs->have_ordered_loop = true;
        if (obstacle)
            statement->mode = IR_SEQUENTIAL;
        else if (statement->mode == IR_AUTO)
            statement->mode = IR_ELEMENTWISE;
    }
}

void loops_classify(const LoopAnalysis *analysis)
{
    Classifier classifier = {analysis, memory_of(analysis->ir, analysis->roots, analysis->body)};
    classify_block(&classifier, analysis->body, NULL, false);
}
