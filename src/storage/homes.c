#include "storage/storage.h"

enum {
    SHARED_MAX_BYTES = 32 * 1024,
    // The reductions and broadcasts of a team always go to shared memory, and this leaves them room.
    SHARED_ALWAYS_BYTES = 512,
    ELEMENT_ALIGNMENT = 16,
    SCRATCH_ALIGNMENT = 128,
};

typedef struct Placer {
    Schedule *schedule;
    IrContext *ir;
    Launch *launch;
    Kernel *kernel;
    Map element_types; // by object: an IrExpr of the one type it is accessed with, or the placer if there is none
    Map interleaved;   // by the address of an object: where this thread's first element is
    Map moved;         // the same, for an object that is in one piece
    IrBlock prologue;
    int64_t shared_bytes;
} Placer;

static void note_use(Placer *placer, const IrExpr *base, IrType type)
{
    if (base->op != IR_ADDRESS)
        return;
    const void *known = map_get(&placer->element_types, base->var);
    const void *now = type == IR_VOID ? (const void *)placer : ir_zero(placer->ir, type);
    map_put(&placer->ir->scratch, &placer->element_types, base->var, !known || known == now ? now : placer);
}

static void survey_expr(Placer *placer, IrExpr *expr);

static void survey_address(Placer *placer, IrExpr *address, IrType type)
{
    // Elements of a structure may differ in size, even if only one of them is used.
    note_use(placer, address_base(address), address_find_step(address, IR_FIELD) ? IR_VOID : type);
    for (; address_is_step(address); address = address->operands[0])
        for (int i = 1; i < address->operand_count; i++)
            survey_expr(placer, address->operands[i]);
    if (address->op != IR_ADDRESS)
        survey_expr(placer, address);
}

static void survey_expr(Placer *placer, IrExpr *expr)
{
    note_use(placer, expr, IR_VOID);
    if (expr->op == IR_LOAD)
        survey_address(placer, expr->operands[0], expr->type);
    else
        for (int i = 0; i < expr->operand_count; i++)
            survey_expr(placer, expr->operands[i]);
}

static IrExpr *round_up(IrContext *ir, IrExpr *bytes, int64_t alignment)
{
    return ir_binary(ir, IR_AND, ir_binary(ir, IR_ADD, bytes, ir_i64(ir, alignment - 1)), ir_i64(ir, -alignment));
}

static IrExpr *block_share(Placer *placer, IrExpr *bytes, const char *name)
{
    IrContext *ir = placer->ir;
    bytes = round_up(ir, bytes, SCRATCH_ALIGNMENT);
    placer->launch->has_private_scratch = true;
    return ir_index(ir, launch_add_scratch(placer->schedule, placer->launch, bytes, name),
                    hardware_block_rank(placer->schedule), bytes);
}

static const char *place_in_scratch(Placer *placer, const IrStmt *declaration, bool is_for_team)
{
    IrContext *ir = placer->ir;
    IrVar *object = declaration->var;
    const char *name = ir_var_name(object);
    const int threads = is_for_team ? 1 : placer->kernel->threads;
    IrExpr *each = round_up(ir, declaration->value, ELEMENT_ALIGNMENT);
    IrExpr *start = block_share(placer, ir_binary(ir, IR_MULTIPLY, each, ir_i64(ir, threads)), name);
    IrExpr *rank = hardware_thread_rank(placer->schedule), *warp = ir_integer(ir, IR_I32, WARP_THREADS);
    const void *uses = map_get(&placer->element_types, object);
    const bool interleaves = threads > 1 && uses && uses != placer;
    if (interleaves) {
        IrExpr *lane = ir_binary(ir, IR_REMAINDER, rank, warp);
        start = ir_index(ir, ir_index(ir, start, ir_binary(ir, IR_SUBTRACT, rank, lane), each), lane,
                         ir_i64(ir, ir_type_bytes(((const IrExpr *)uses)->type)));
    } else if (threads > 1) {
        start = ir_index(ir, start, rank, each);
    }
    const IrBuilder builder = {ir, &placer->prologue, declaration->location};
    IrVar *pointer = ir_declare(&builder, ir_scalar(ir, IR_PTR, object->name), start)->var;
    map_put(&ir->scratch, interleaves ? &placer->interleaved : &placer->moved, ir_address(ir, object),
            ir_read(ir, pointer));
    return is_for_team   ? "scratch memory, one copy a team"
           : interleaves ? "scratch memory, interleaved across threads"
                         : "scratch memory, one copy a thread";
}

static void place_object(Placer *placer, IrStmt *declaration)
{
    Kernel *kernel = placer->kernel;
    const bool is_for_team = ir_set_has(&kernel->team_objects, declaration->var);
    const Name name = declaration->var->name;
    const Location location = declaration->location;
    int64_t bytes = 0;
    const bool is_constant = ir_is_integer(declaration->value, &bytes);
    const char *home = "registers or thread-local memory";
    if (is_for_team && is_constant &&
        (bytes <= SHARED_ALWAYS_BYTES || placer->shared_bytes + bytes <= SHARED_MAX_BYTES)) {
        placer->shared_bytes += bytes;
        ir_set_add(placer->ir, &kernel->shared_objects, declaration->var);
        home = "shared memory";
    } else if (!is_constant || bytes > LOCAL_ARRAY_MAX_BYTES) {
        home = place_in_scratch(placer, declaration, is_for_team);
        *declaration = (IrStmt){.kind = IR_BLOCK, .location = location};
    }
    if (name && !placer->launch->is_for_cpu && !placer->launch->is_fallback)
        remark_done(placer->schedule->remarks, REMARK_LOOPS, location, "private array %s lives in %s", name, home);
}

static IrExpr *interleave_address(const Placer *placer, IrExpr *address)
{
    IrContext *ir = placer->ir;
    IrExpr *first = map_get(&placer->interleaved, address_base(address));
    return first ? ir_index(ir, first, address_offset(ir, address), ir_i64(ir, WARP_THREADS)) : address;
}

static IrExpr *interleave_load(IrExpr *expr, void *context)
{
    const Placer *placer = context;
    return expr->op == IR_LOAD ? ir_load(placer->ir, expr->type, interleave_address(placer, expr->operands[0])) : expr;
}

void storage_place_objects(Schedule *schedule, Launch *launch, Kernel *kernel)
{
    IrContext *ir = schedule->ir;
    Placer placer = {schedule, ir, launch, kernel, .shared_bytes = 0};
    const IrBlock statements = ir_statements(ir, &kernel->body);
    VEC_EACH (statement, &statements)
        IR_EACH_SLOT (slot, *statement) {
            if ((*statement)->kind == IR_STORE && slot == &(*statement)->address)
                survey_address(&placer, *slot, (*statement)->value->type);
            else
                survey_expr(&placer, *slot);
        }
    VEC_EACH (statement, &statements)
        if (ir_declares_object(*statement))
            place_object(&placer, *statement);
    if (!placer.prologue.count)
        return;
    ir_rewrite_block(ir, &kernel->body, interleave_load, &placer);
    VEC_EACH (statement, &statements)
        if ((*statement)->kind == IR_STORE)
            (*statement)->address = interleave_address(&placer, (*statement)->address);
    ir_substitute_block(ir, &kernel->body, &placer.moved);
    ir_append_block(&(IrBuilder){.ir = ir, .block = &placer.prologue}, &kernel->body);
    kernel->body = placer.prologue;
}
