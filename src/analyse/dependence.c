#include "analyse/dependence.h"

#include "analyse/interval.h"
#include "analyse/polynomial.h"
#include "analyse/refill.h"

// Beyond this many pairs of accesses to one array, a proof would take longer than it is worth.
enum { MAX_PAIRS = 1000000 };

typedef struct LoopFacts {
    const Memory *memory;
    const IrVar *index;
    IrVarSet varying;
    IndexRangeVec ranges; // of the loop and of those inside it
} LoopFacts;

static bool is_fixed(const LoopFacts *facts, const IrExpr *expr)
{
    return !ir_mentions_any(expr, &facts->varying) && !ir_has_op(expr, IR_LOAD);
}

// Whether two iterations always have different values of these subscripts.
static bool keeps_iterations_apart(const LoopFacts *facts, const Subscript *a, const Subscript *b)
{
    IrContext *ir = facts->memory->ir;
    IrExpr *coefficient, *rest;
    int64_t distance, step;
    if (!is_fixed(facts, a->stride) || !polynomial_differ_by_constant(ir, a->index, b->index, &distance) ||
        !polynomial_split(ir, a->index, facts->index, &coefficient, &rest) || !ir_is_integer(coefficient, &step) ||
        !is_fixed(facts, rest))
        return false;
    return step == 0 ? distance != 0 : distance == 0 || (step != -1 && distance % step != 0);
}

// Whether the subscripts before `dimension` surely move an access by less than one step along it.
static bool stays_below(const LoopFacts *facts, const Path *path, size_t dimension)
{
    IrContext *ir = facts->memory->ir;
    if (!path->is_sequence || dimension == path->subscripts.count)
        return true;
    const Subscript *subscripts = path->subscripts.items;
    IrExpr *room = subscripts[dimension].stride;
    bool is_rebased = false, is_bounded = true;
    for (size_t i = 0; i < dimension; i++) {
        if (subscripts[i].depth != subscripts[dimension].depth)
            continue;
        Interval interval;
        int64_t least;
        is_rebased |= subscripts[i].is_rebased;
        is_bounded = is_bounded && interval_of(ir, subscripts[i].index, &facts->ranges, &interval) &&
                     ir_is_integer(interval.least, &least) && least >= 0;
        if (is_bounded)
            room =
                ir_binary(ir, IR_SUBTRACT, room, ir_binary(ir, IR_MULTIPLY, interval.greatest, subscripts[i].stride));
    }
    int64_t bytes;
    room = polynomial_as_if_not_empty(ir, room);
    return !is_rebased || (is_bounded && ir_is_integer(room, &bytes) && bytes > 0);
}

// Whether different subscripts in this dimension mean different elements, whatever the others are.
static bool decides_alone(const LoopFacts *facts, const Path *a, const Path *b, size_t dimension)
{
    bool later_ones_agree = true;
    for (size_t i = dimension + 1; i < a->subscripts.count; i++) {
        const IrExpr *index = a->subscripts.items[i].index;
        later_ones_agree &= index == b->subscripts.items[i].index && is_fixed(facts, index);
    }
    return stays_below(facts, a, dimension) && stays_below(facts, b, dimension) &&
           (later_ones_agree || (stays_below(facts, a, dimension + 1) && stays_below(facts, b, dimension + 1)));
}

static bool are_independent(const LoopFacts *facts, const Access *a, const Path *left, const Access *b,
                            const Path *right)
{
    if (a->base != b->base || !a->is_direct || !b->is_direct || !is_fixed(facts, a->base) ||
        !path_has_same_shape(left, right))
        return false;
    // A run of bytes may be any length, unless it copies one element.
    const Access *both[] = {a, b};
    for (size_t i = 0; i < COUNT_OF(both); i++)
        if (both[i]->type == IR_VOID && !(left->subscripts.count && both[i]->statement->kind == IR_COPY &&
                                          both[i]->statement->value == left->subscripts.items[0].stride))
            return false;
    for (size_t i = 0; i < left->subscripts.count; i++)
        if (keeps_iterations_apart(facts, &left->subscripts.items[i], &right->subscripts.items[i]) &&
            decides_alone(facts, left, right, i))
            return true;
    return false;
}

static bool must_stay_in_order(const IrStmt *statement)
{
    return statement->kind == IR_CALL || statement->kind == IR_PRINT || statement->kind == IR_STOP ||
           statement->kind == IR_FENCE;
}

// The accesses to memory that iterations share, each address once.
static AccessVec shared_accesses(const LoopFacts *facts, const IrStmt *loop)
{
    IrContext *ir = facts->memory->ir;
    IrVarSet own = ir_declared_vars(ir, &loop->body);
    VEC_EACH (reduction, &loop->reductions)
        ir_set_add(ir, &own, reduction->var);
    const AccessVec all = memory_accesses(facts->memory, &loop->body);
    AccessVec shared = {0};
    Map seen[2] = {0};
    VEC_EACH (access, &all) {
        if (access->base->var && ir_set_has(&own, access->base->var))
            continue;
        if (access->is_direct && access->type != IR_VOID) {
            if (map_get(&seen[access->writes], access->address))
                continue;
            map_put(&ir->scratch, &seen[access->writes], access->address, access);
        }
        VEC_PUSH(&ir->scratch, &shared, *access);
    }
    return shared;
}

static IndexRangeVec ranges_within(IrContext *ir, const IrStmt *loop)
{
    IndexRangeVec ranges = {0};
    VEC_PUSH(&ir->scratch, &ranges, (IndexRange){loop->var, loop->lower, loop->upper, loop});
    const IrBlock statements = ir_statements(ir, &loop->body);
    VEC_EACH (inner, &statements)
        if ((*inner)->kind == IR_LOOP)
            VEC_PUSH(&ir->scratch, &ranges, (IndexRange){(*inner)->var, (*inner)->lower, (*inner)->upper, *inner});
    return ranges;
}

const char *dependence_obstacle(const Memory *memory, const IrStmt *loop)
{
    IrContext *ir = memory->ir;
    if (ir_has_statement(&loop->body, must_stay_in_order))
        return "it prints, stops or makes a call that was not inlined";
    LoopFacts facts = {memory, loop->var, ir_changed_vars(ir, &loop->body), ranges_within(ir, loop)};
    ir_set_add(ir, &facts.varying, loop->var);
    const AccessVec accesses = shared_accesses(&facts, loop);
    Path *paths = ARENA_ARRAY(&ir->scratch, Path, accesses.count);
    for (size_t i = 0; i < accesses.count; i++)
        paths[i] = address_path(ir, accesses.items[i].address);
    size_t pairs = 0;
    for (size_t w = 0; w < accesses.count; w++) {
        const Access *write = &accesses.items[w];
        for (size_t i = 0; write->writes && i < accesses.count; i++) {
            const Access *other = &accesses.items[i];
            if (!memory_may_overlap(memory, write, other))
                continue;
            if (++pairs > MAX_PAIRS)
                return "it has too many array references to analyse";
            if (are_independent(&facts, write, &paths[w], other, &paths[i]))
                continue;
            if (write->base != other->base)
                return arena_format(&ir->scratch, "%s and %s may share memory", access_name(write), access_name(other));
            return arena_format(&ir->scratch, "one iteration may write an element of %s that another uses",
                                access_name(write));
        }
    }
    return NULL;
}

// Whether the branch picks out one iteration, as `if (k == 1)` does.
static bool tests_for_one_iteration(const IrExpr *condition, const IrVarSet *per_iteration)
{
    if (condition->op == IR_AND)
        return tests_for_one_iteration(condition->operands[0], per_iteration) ||
               tests_for_one_iteration(condition->operands[1], per_iteration);
    if (condition->op != IR_EQUAL)
        return false;
    for (int side = 0; side < 2; side++) {
        const IrExpr *own = condition->operands[side];
        own = own->op == IR_CONVERT ? own->operands[0] : own;
        if (own->op == IR_READ && ir_set_has(per_iteration, own->var) &&
            !ir_mentions_any(condition->operands[!side], per_iteration))
            return true;
    }
    return false;
}

typedef struct Workspace {
    IrContext *ir;
    IrVarSet indices;       // the loop's own
    IrVarSet per_iteration; // all that may differ between iterations
    Map common_stores;      // the statements that every iteration may aim at the same elements
} Workspace;

static void find_common_stores(Workspace *workspace, const IrBlock *block)
{
    const IrVarSet *per_iteration = &workspace->per_iteration;
    VEC_EACH (each, block) {
        const IrStmt *statement = *each;
        if (statement->kind == IR_LOOP && ir_mentions_any(statement->lower, per_iteration) &&
            ir_mentions_any(statement->upper, per_iteration))
            ir_set_add(workspace->ir, &workspace->per_iteration, statement->var);
        if ((statement->kind == IR_STORE || statement->kind == IR_COPY) &&
            !ir_mentions_any(statement->address, per_iteration) && !ir_has_op(statement->address, IR_INQUIRY))
            map_put(&workspace->ir->scratch, &workspace->common_stores, statement, statement);
        if (statement->kind != IR_IF || !tests_for_one_iteration(statement->value, &workspace->indices))
            find_common_stores(workspace, &statement->body);
        find_common_stores(workspace, &statement->otherwise);
    }
}

static bool is_read_back(const Memory *memory, const Workspace *workspace, const AccessVec *all, const Access *write)
{
    VEC_EACH (read, all)
        if (read->reads && memory_in_same_array(memory, write, read) &&
            !ir_mentions_any(read->address, &workspace->per_iteration))
            return true;
    return false;
}

static bool is_among(const Memory *memory, const AccessVec *arrays, const Access *write)
{
    VEC_EACH (array, arrays)
        if (memory_in_same_array(memory, array, write))
            return true;
    return false;
}

const char *dependence_shared_workspace(const Memory *memory, const IrStmt *loop, const IrVarSet *accumulators,
                                        const IrVarSet *unshared)
{
    IrContext *ir = memory->ir;
    Workspace workspace = {.ir = ir};
    ir_set_add(ir, &workspace.indices, loop->var);
    ir_set_add(ir, &workspace.per_iteration, loop->var);
    const IrBlock statements = ir_statements(ir, &loop->body);
    VEC_EACH (statement, &statements)
        if ((*statement)->var && (*statement)->kind != IR_LOOP)
            ir_set_add(ir, &workspace.per_iteration, (*statement)->var);
    find_common_stores(&workspace, &loop->body);
    if (!workspace.common_stores.count)
        return NULL;
    const AccessVec accesses = shared_accesses(&(LoopFacts){.memory = memory}, loop);
    AccessVec harmless = {0};
    VEC_EACH (write, &accesses) {
        if (!write->writes || !map_get(&workspace.common_stores, write->statement) ||
            ir_mentions_any(write->base, accumulators) || !is_read_back(memory, &workspace, &accesses, write) ||
            is_among(memory, &harmless, write))
            continue;
        if (write->base->op == IR_ADDRESS && ir_set_has(unshared, write->base->var))
            continue;
        if (!refill_is_harmless(memory, loop, write))
            return access_name(write);
        VEC_PUSH(&ir->scratch, &harmless, *write);
    }
    return NULL;
}
