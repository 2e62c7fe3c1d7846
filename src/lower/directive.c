#include "lower/directive.h"

#include "lower/atomic.h"
#include "lower/capture.h"
#include "lower/loop.h"
#include "lower/statement.h"

#include <string.h>

#define LOOP_FORMS (ACC_LOOP | OMP_DISTRIBUTE | OMP_DO | OMP_SIMD | OMP_LOOP | OMP_TILE | OMP_UNROLL)
#define WITHOUT_EFFECT \
    (ACC_CACHE | ACC_ROUTINE | ACC_DECLARE | OMP_DECLARE_TARGET | OMP_DECLARE_SIMD | OMP_NOTHING | OMP_ASSUME)

static bool is_word(const char *word, const char *text)
{
    return word && !strcmp(word, text);
}

static bool clause_is_supported(const Directive *directive, const Clause *clause)
{
    switch (clause->kind) {
    case CLAUSE_IN_REDUCTION:
    case CLAUSE_TASK_REDUCTION:
    case CLAUSE_COPYIN:
    case CLAUSE_COPYPRIVATE:
    case CLAUSE_ORDERED:
    case CLAUSE_FILTER:
    case CLAUSE_INCLUSIVE:
    case CLAUSE_EXCLUSIVE:
        return false;
    case CLAUSE_MEMORY_ORDER:
        return is_word(clause->name, "relaxed");
    case CLAUSE_OTHER:
        // Where a private variable is allocated, and how far a loop is unrolled, change no result.
        return is_word(clause->name, "allocate") || is_word(clause->name, "uses_allocators") ||
               is_word(clause->name, "weak") || directive->leaves & (OMP_UNROLL | OMP_ASSUME);
    default:
        return true;
    }
}

static void check_directive(Lowering *self, const Directive *directive, Leaves allowed)
{
    self->out.location = directive->where;
    if (directive->problem)
        resolve_fail(self->file->resolver, directive->problem_where, "%s", directive->problem);
    if (!directive->leaves || directive->leaves & ~allowed)
        refuse(self, "the '%s' directive is not supported in device code", directive->name);
    VEC_EACH (clause, &directive->clauses) {
        if (!clause_is_supported(directive, clause)) {
            self->out.location = clause->where;
            refuse(self, "the '%s' clause is not supported in device code", clause->name);
        }
    }
}

static int64_t covered_depth(Lowering *self, const Directive *directive)
{
    const Clause *collapse = directive_find(directive, CLAUSE_COLLAPSE), *tile = directive_find(directive, CLAUSE_TILE);
    int64_t depth = tile ? (int64_t)tile->items.count : 1;
    if (collapse && !(term_integer_value(resolve_expr(self->scope, collapse->value), &depth) && depth > 0))
        refuse(self, "the collapse clause needs a positive constant");
    return depth;
}

static void plan_acc_loop(const Lowering *self, const Directive *directive, const Stmt *loop, LoopPlan *plan)
{
    plan->levels = (directive_find(directive, CLAUSE_GANG) ? IR_LEVEL_GANG : 0) |
                   (directive_find(directive, CLAUSE_WORKER) ? IR_LEVEL_WORKER : 0) |
                   (directive_find(directive, CLAUSE_VECTOR) ? IR_LEVEL_VECTOR : 0);
    const bool is_independent = directive_find(directive, CLAUSE_INDEPENDENT) || loop->kind == STMT_DO_CONCURRENT;
    if (self->is_sequential || directive_find(directive, CLAUSE_SEQ))
        plan->mode = IR_SEQUENTIAL;
    else if (directive_find(directive, CLAUSE_AUTO) || (self->region && self->region->is_kernels && !is_independent))
        plan->mode = IR_AUTO;
}

static bool has_one_thread(Lowering *self, const Directive *directive)
{
    const Clause *threads = directive_find(directive, CLAUSE_NUM_THREADS);
    int64_t count;
    return threads && term_integer_value(resolve_expr(self->scope, threads->value), &count) && count == 1;
}

// A `do` that no `parallel` of this procedure encloses belongs to a team of one thread, which may rely on that.
static void plan_omp_loop(Lowering *self, const Directive *directive, LoopPlan *plan)
{
    enum { THREADS = IR_LEVEL_WORKER | IR_LEVEL_VECTOR };
    const Leaves leaves = directive->leaves;
    const Clause *bind = directive_find(directive, CLAUSE_BIND);
    const bool has_threads = (leaves & OMP_PARALLEL || self->is_in_parallel) && !has_one_thread(self, directive);
    if (leaves & OMP_DISTRIBUTE || (bind && is_word(bind->word, "teams")))
        plan->levels |= IR_LEVEL_GANG;
    if ((leaves & (OMP_DO | OMP_LOOP) && has_threads) || (bind && is_word(bind->word, "parallel")) ||
        (leaves & OMP_DISTRIBUTE && leaves & OMP_SIMD))
        plan->levels |= THREADS;
    if ((bind && is_word(bind->word, "thread")) || (!plan->levels && !(leaves & OMP_LOOP)))
        plan->mode = IR_AUTO;
}

// A loop may carry the directives of both models, of which the outer one counts.
static const Stmt *governed_loop(Lowering *self, const Stmt *construct)
{
    const Stmt *loop = construct_loop(construct);
    if (!loop)
        refuse(self, "the '%s' directive must be followed by a do loop", construct->directive->name);
    for (const Stmt *inner = construct->body.items[0]; inner != loop; inner = inner->body.items[0])
        if (inner->directive->model == construct->directive->model)
            check_directive(self, inner->directive, OMP_TILE | OMP_UNROLL);
    return loop;
}

// Takes the variables that `belongs` picks out of `from`.
static Sharing take_variables(Lowering *self, Sharing *from, bool (*belongs)(const Listed *))
{
    Sharing taken = {0}, left = {0};
    VEC_EACH (listed, &from->variables)
        sharing_add(self, belongs(listed) ? &taken : &left, *listed);
    *from = left;
    return taken;
}

static bool is_firstprivate(const Listed *listed)
{
    return listed->is_initialised && !listed->is_copied_out;
}

static bool is_firstprivate_scalar(const Listed *listed)
{
    return is_firstprivate(listed) && capture_is_scalar(listed->symbol);
}

static bool is_reduction(const Listed *listed)
{
    return listed->operation != NULL;
}

static bool is_scalar_reduction(const Listed *listed)
{
    return listed->operation && capture_is_scalar(listed->symbol);
}

static void lower_loop_construct(Lowering *self, const Stmt *construct, Sharing sharing)
{
    const Directive *directive = construct->directive;
    const Stmt *loop = governed_loop(self, construct);
    LoopPlan plan = {.mode = IR_PARALLEL, .depth = covered_depth(self, directive), .where = directive->where};
    if (directive->model == MODEL_ACC)
        plan_acc_loop(self, directive, loop, &plan);
    else
        plan_omp_loop(self, directive, &plan);
    // Iterations that run in order on one thread share one firstprivate copy.
    Sharing whole = plan.mode == IR_PARALLEL ? (Sharing){0} : take_variables(self, &sharing, is_firstprivate);
    plan.sharing = sharing;
    sharing_begin(self, &whole, false);
    Frame frame;
    frame_open(self, &frame, NULL);
    sharing_privatise(self, &whole, NULL);
    const bool was_in_parallel = self->is_in_parallel;
    self->is_in_parallel = false;
    lower_loop(self, loop, &plan);
    self->is_in_parallel = was_in_parallel;
    frame_close(self, &frame);
}

// Each thread would run any other statement, so only work that is shared out can be taken as it stands.
static void check_only_worksharing(Lowering *self, const Stmt *construct)
{
    VEC_EACH (each, &construct->body) {
        const Stmt *stmt = *each;
        const bool is_directive = stmt->kind == STMT_CONSTRUCT || stmt->kind == STMT_DIRECTIVE;
        if (is_directive)
            check_directive(self, stmt->directive, OMP_DO | OMP_LOOP | OMP_SIMD | OMP_NOTHING);
        if (stmt->kind != STMT_CONTINUE && !(is_directive && stmt->directive->leaves != OMP_SIMD)) {
            self->out.location = stmt->where;
            refuse(self, "a 'parallel' construct in device code can hold only 'do' and 'loop' constructs");
        }
    }
}

static void lower_block_construct(Lowering *self, const Stmt *construct, Sharing sharing)
{
    const Leaves leaves = construct->directive->leaves;
    const Sharing *outer = self->inherited;
    const bool was_in_parallel = self->is_in_parallel;
    Sharing for_loops = {0};
    if (leaves & OMP_PARALLEL && !(leaves & OMP_WORKSHARE)) {
        check_only_worksharing(self, construct);
        self->is_in_parallel = !has_one_thread(self, construct->directive);
        for_loops = sharing;
        sharing = (Sharing){0};
    } else {
        for_loops = take_variables(self, &sharing, is_reduction);
    }
    if (for_loops.variables.count)
        self->inherited = &for_loops;
    const Stmt *teams = nested_teams(construct);
    sharing_begin(self, &sharing, false);
    Frame frame;
    frame_open(self, &frame, NULL);
    sharing_privatise(self, &sharing, NULL);
    if (teams)
        lower_region_construct(self, teams);
    else
        lower_statements(self, &construct->body);
    frame_close(self, &frame);
    self->inherited = outer;
    self->is_in_parallel = was_in_parallel;
}

static void lower_construct(Lowering *self, const Stmt *construct, Sharing sharing)
{
    (construct->directive->leaves & LOOP_FORMS ? lower_loop_construct : lower_block_construct)(self, construct,
                                                                                               sharing);
}

void lower_directive(Lowering *self, const Stmt *stmt)
{
    const Directive *directive = stmt->directive;
    check_directive(self, directive,
                    LOOP_FORMS | WITHOUT_EFFECT | ACC_ATOMIC | OMP_ATOMIC | OMP_PARALLEL | OMP_WORKSHARE);
    if (directive->leaves & (ACC_ATOMIC | OMP_ATOMIC)) {
        lower_atomic(self, stmt);
    } else if (stmt->kind == STMT_CONSTRUCT) {
        Sharing sharing = {0};
        sharing_add_clauses(self, &sharing, directive, &stmt->body);
        lower_construct(self, stmt, sharing);
    }
}

const Stmt *nested_teams(const Stmt *construct)
{
    if (construct->kind != STMT_CONSTRUCT || construct->directive->leaves != OMP_TARGET)
        return NULL;
    const Stmt *teams = NULL;
    VEC_EACH (stmt, &construct->body) {
        if (!teams && (*stmt)->kind == STMT_CONSTRUCT && (*stmt)->directive->leaves & OMP_TEAMS)
            teams = *stmt;
        else if ((*stmt)->kind != STMT_CONTINUE)
            return NULL;
    }
    return teams;
}

void lower_region_construct(Lowering *self, const Stmt *construct)
{
    const Directive *directive = construct->directive;
    check_directive(self, directive, REGION_LEAVES | LOOP_FORMS | OMP_TEAMS | OMP_PARALLEL | OMP_WORKSHARE);
    Sharing sharing = {0};
    sharing_add_clauses(self, &sharing, directive, &construct->body);
    capture_note_results(self, &sharing, 0);
    // Scalars that belong to the whole region are described by their captures.
    if (directive->model == MODEL_ACC || directive->leaves == OMP_TARGET)
        take_variables(self, &sharing, is_firstprivate_scalar);
    if (!(directive->leaves & (LOOP_FORMS | OMP_PARALLEL))) {
        const Sharing reduced = take_variables(self, &sharing, is_scalar_reduction);
        VEC_EACH (listed, &reduced.variables)
            capture_reduce(self, listed);
    }
    lower_construct(self, construct, sharing);
}
