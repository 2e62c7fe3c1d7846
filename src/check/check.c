#include "check/check.h"

#include "analyse/flow.h"
#include "check/checker.h"
#include "schedule/schedule.h"
#include "schedule/threads.h"
#include "schedule/whole.h"

uint32_t checker_flags(const Checker *checker, const IrVar *var)
{
    return (uint32_t)(uintptr_t)map_get(&checker->flags, var);
}

void checker_add_flags(Checker *checker, const IrVar *var, uint32_t flags)
{
    map_put(&checker->ir->scratch, &checker->flags, var,
            (const void *)(uintptr_t)(checker_flags(checker, var) | flags));
}

IrExpr *checker_call(IrContext *ir, IrType result, const char *name, IrExpr *a, IrExpr *b, IrExpr *c)
{
    return ir_math(ir, result, arena_format(&ir->scratch, "check_%s", name), a ? a : ir_zero(ir, IR_I32), b, c);
}

void checker_emit(const IrBuilder *builder, const char *name, IrExpr *a, IrExpr *b, IrExpr *c)
{
    ir_let(builder, checker_call(builder->ir, IR_I32, name, a, b, c));
}

bool checker_is_parallel(const IrStmt *statement)
{
    return statement->kind == IR_LOOP && statement->mode == IR_PARALLEL;
}

bool checker_has_temporaries(const Checker *checker, const IrStmt *loop)
{
    return !checker->schedule->region->is_openmp || !(loop->levels & IR_LEVEL_VECTOR);
}

// Marks -------------------------------------------------------------------------------------------------------------

static IrExpr *drop_mark(IrExpr *expr, void *context)
{
    (void)context;
    return ir_is_subscript_mark(expr) ? expr->operands[0] : expr;
}

void check_drop_marks(Schedule *schedule)
{
    ir_rewrite_block(schedule->ir, &schedule->body, drop_mark, NULL);
    VEC_EACH (procedure, &schedule->outlined)
        ir_rewrite_block(schedule->ir, &(*procedure)->body, drop_mark, NULL);
}

// Explicit threads --------------------------------------------------------------------------------------------------

// The scalars that the block reads and does not declare.
static IrVarVec free_scalars(IrContext *ir, const IrBlock *block)
{
    const IrVarSet declared = ir_declared_vars(ir, block);
    const IrExprVec nodes = ir_nodes(ir, block);
    IrVarVec scalars = {0};
    VEC_EACH (node, &nodes)
        if ((*node)->op == IR_READ && !ir_set_has(&declared, (*node)->var))
            VEC_PUSH(&ir->scratch, &scalars, (*node)->var);
    return scalars;
}

// Each thread calls the kernel anew for the statement's body, and takes the values around it from a frame.
static void outline_threads(Checker *checker, IrStmt *threads, IrExpr *part, const IrBuilder *entry)
{
    enum { SLOT_BYTES = 16 };
    IrContext *ir = checker->ir;
    const IrStmt original = *threads;
    const IrVarVec shared = free_scalars(ir, &original.body);
    *threads = (IrStmt){.kind = IR_BLOCK, .location = original.location};
    const IrBuilder caller = {ir, &threads->body, original.location};
    IrVar *frame = ir_declare(&caller, ir_object(ir, NULL), ir_i64(ir, SLOT_BYTES * (int64_t)shared.count))->var;
    for (size_t i = 0; i < shared.count; i++) {
        IrVar *var = shared.items[i];
        IrExpr *slot = ir_i64(ir, (int64_t)i), *step = ir_i64(ir, SLOT_BYTES);
        ir_store(&caller, ir_index(ir, ir_address(ir, frame), slot, step), ir_read(ir, var));
        ir_assign(
            entry, var,
            ir_load(ir, var->type, ir_index(ir, checker_call(ir, IR_PTR, "frame", NULL, NULL, NULL), slot, step)));
    }
    checker_emit(&caller, "share", ir_address(ir, frame), NULL, NULL);
    const WfCheckSite site = {.name = checker_text(checker, name_of("the thread number"))};
    checker_emit(&caller, "run_threads", part, original.value, checker_add_site(checker, site, original.location));
    ir_append_block(entry, &original.body);
}

// The kernel ----------------------------------------------------------------------------------------------------------

static IrBlock build_kernel_body(Checker *checker)
{
    IrContext *ir = checker->ir;
    Schedule *schedule = checker->schedule;
    IrBlock parts = {0}, body = {0};
    IrVar *part = ir_scalar(ir, IR_I32, name_of("part"));
    const IrBuilder builder = {ir, &parts, schedule->region->location};
    const IrBlock statements = ir_statements(ir, &schedule->body);
    VEC_EACH (statement, &statements) {
        if (!statement_starts_threads(*statement))
            continue;
        IrExpr *number = ir_integer(ir, IR_I32, (int64_t)parts.count + 1);
        IrStmt *branch = ir_if(&builder, ir_binary(ir, IR_EQUAL, ir_read(ir, part), number));
        const IrBuilder entry = ir_into(&builder, &branch->body);
        outline_threads(checker, *statement, number, &entry);
    }
    ir_if(&builder, ir_binary(ir, IR_EQUAL, ir_read(ir, part), ir_zero(ir, IR_I32)))->body = schedule->body;
    const IrBuilder start = ir_into(&builder, &body);
    ir_declare(&start, part, checker_call(ir, IR_I32, "enter", checker_table(checker), NULL, NULL));
    ir_append_block(&start, &parts);
    return body;
}

// The launch names no memory, so the kernel gets the host's addresses.
static void add_launch(Checker *checker, bool is_for_cpu)
{
    IrContext *ir = checker->ir;
    Schedule *schedule = checker->schedule;
    Launch *launch = launch_new(schedule, KERNEL_SERIAL, schedule->region->location, is_for_cpu);
    launch->kernel->body = build_kernel_body(checker);
    const IrVarVec inputs = free_scalars(ir, &launch->kernel->body);
    VEC_EACH (var, &inputs)
        VEC_PUSH(&ir->scratch, &launch->kernel->arguments, (Argument){*var, ir_read(ir, *var)});
    const IrStmt *call = ir_emit(&(IrBuilder){ir, &schedule->host, launch->location},
                                 (IrStmt){.kind = IR_CALL, .callee = schedule->region->symbol});
    map_put(&ir->scratch, &schedule->actions, call,
            arena_copy(&ir->scratch, &(HostAction){.launch = launch}, sizeof(HostAction)));
}

static void finish_body(Checker *checker, IrBlock *body)
{
    IrContext *ir = checker->ir;
    ir_replace(ir, body, ir_inquiry(ir, IR_IS_ON_DEVICE), checker_call(ir, IR_I32, "is_on_device", NULL, NULL, NULL));
    checker_expose_scalars(checker, body);
    checker_find_definitions(checker, body);
    checker_instrument(checker, body);
}

static void schedule_checked(Schedule *schedule, bool is_for_cpu)
{
    Checker checker = {schedule, schedule->ir, .texts = {0}};
    checker_text(&checker, name_of(""));
    schedule_outlined_procedures(schedule);
    if (schedule->region->kind == IR_SERIAL)
        nest_make_sequential(schedule->ir, &schedule->body);
    checker_forward_addresses(&checker, &schedule->body);
    checker_start_own_scalars(&checker);
    checker_spell_out_league(&checker);
    checker_bind_host_memory(&checker);
    finish_body(&checker, &schedule->body);
    VEC_EACH (procedure, &schedule->outlined)
        finish_body(&checker, &(*procedure)->body);
    add_launch(&checker, is_for_cpu);
    text_free(&checker.texts);
}

void check_schedule(Schedule *schedule)
{
    schedule_bind_threads(schedule);
    schedule_checked(schedule, false);
}

// References
// ------------------------------------------------------------------------------------------------------------

// Also drops what the block prints.
static const char *prepare_reference(IrContext *ir, const IrBlock *block)
{
    if (threads_are_visible(ir, block) || ir_has_statement(block, statement_starts_threads))
        return "its results may depend on its teams and threads";
    const IrBlock statements = ir_statements(ir, block);
    VEC_EACH (each, &statements) {
        IrStmt *statement = *each;
        if (statement->kind == IR_FENCE ||
            (statement->kind == IR_ATOMIC && ((statement->value && !ir_mentions(statement->value, statement->var)) ||
                                              flow_from_statement(ir, block, statement, statement->var).is_read)))
            return "its results may depend on the order of its atomic operations";
        if (statement->kind == IR_PRINT)
            *statement = (IrStmt){.kind = IR_BLOCK, .location = statement->location};
    }
    return NULL;
}

const char *check_schedule_reference(Schedule *schedule)
{
    schedule_bind_threads(schedule);
    const char *obstacle = gangs_keep_own_scalar(schedule) ? "its results depend on the number of gangs"
                                                           : prepare_reference(schedule->ir, &schedule->body);
    VEC_EACH (procedure, &schedule->outlined)
        obstacle = obstacle ? obstacle : prepare_reference(schedule->ir, &(*procedure)->body);
    if (!obstacle)
        schedule_checked(schedule, true);
    return obstacle;
}
