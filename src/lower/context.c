#include "lower/context.h"

// Larger expressions get a name even if nothing can change them, so that repeating them costs little.
enum { REPEATABLE_SIZE = 12 };

typedef struct Attempt {
    Lowering lowering;
    void (*work)(Lowering *self, void *context);
    void *context;
} Attempt;

static void run_attempt(void *context)
{
    Attempt *attempt = context;
    attempt->work(&attempt->lowering, attempt->context);
}

static void publish_accessors(const Lowering *self)
{
    FileState *file = self->file;
    VEC_EACH (accessor, &self->accessors) {
        if (!map_get(&file->has_accessor, accessor->variable))
            VEC_PUSH(self->arena, &file->result->accessors, *accessor);
        map_put(self->arena, &file->has_accessor, accessor->variable, accessor->variable);
    }
}

bool lowering_run(FileState *file, void (*work)(Lowering *self, void *context), void *context, Failure *failure)
{
    Changes changes = {0};
    Attempt attempt = {.work = work, .context = context};
    bool succeeded;
    do {
        changes.was_wrong = false;
        attempt.lowering = (Lowering){
            .file = file, .ir = file->ir, .arena = &file->ir->arena, .out.ir = file->ir, .changes = &changes};
        succeeded = resolve_try(file->resolver, run_attempt, &attempt, failure);
    } while (changes.was_wrong);
    if (succeeded)
        publish_accessors(&attempt.lowering);
    return succeeded;
}

void change_note(Lowering *self, const Symbol *symbol, Change change)
{
    Changes *changes = self->changes;
    while (change == CHANGE_VALUE && symbol->whole)
        symbol = symbol->whole;
    if (map_get(&changes->seen[change], symbol))
        return;
    map_put(self->arena, &changes->seen[change], symbol, symbol);
    changes->was_wrong |= map_get(&changes->ruled_out[change], symbol) != NULL;
}

bool change_is_expected(Lowering *self, const Symbol *symbol, Change change)
{
    while (change == CHANGE_VALUE && symbol->whole)
        symbol = symbol->whole;
    if (map_get(&self->changes->seen[change], symbol))
        return true;
    map_put(self->arena, &self->changes->ruled_out[change], symbol, symbol);
    return false;
}

void refuse(Lowering *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *reason = arena_vformat(self->arena, format, arguments);
    va_end(arguments);
    resolve_fail(self->file->resolver, self->out.location, "%s", reason);
}

IrBlock *emit_into(Lowering *self, IrBlock *block)
{
    IrBlock *previous = self->out.block;
    self->out.block = block;
    return previous;
}

IrBlock *emit_if(Lowering *self, IrExpr *condition)
{
    if (ir_is_value(condition, true))
        return self->out.block;
    return emit_into(self, &ir_if(&self->out, condition)->body);
}

void emit_block(Lowering *self, const IrBlock *block)
{
    VEC_EACH (statement, block)
        VEC_PUSH(self->arena, self->out.block, *statement);
}

void emit_check(Lowering *self, IrExpr *condition, const char *message)
{
    if (ir_is_value(condition, false))
        return;
    IrBlock *outside = emit_if(self, condition);
    ir_emit(&self->out, (IrStmt){.kind = IR_STOP, .text = name_of(message), .is_error = true});
    emit_into(self, outside);
}

IrStmt *emit_loop(Lowering *self, IrLoopMode mode, IrExpr *lower, IrExpr *upper)
{
    IrStmt *loop = ir_loop(&self->out, self->is_sequential && mode != IR_PARALLEL ? IR_SEQUENTIAL : mode, lower, upper);
    map_put(self->arena, &self->constants, loop->var, loop->var);
    emit_into(self, &loop->body);
    return loop;
}

IrVar *emit_scalar(Lowering *self, IrType type, IrExpr *initial)
{
    return ir_declare(&self->out, ir_scalar(self->ir, type, NULL), initial)->var;
}

IrVar *new_input(Lowering *self, IrType type, Name name)
{
    IrVar *var = ir_scalar(self->ir, type, name);
    map_put(self->arena, &self->constants, var, var);
    return var;
}

static bool never_changes(const Lowering *self, const IrExpr *expr)
{
    if (expr->op == IR_LOAD || expr->op == IR_MATH || (expr->op == IR_READ && !map_get(&self->constants, expr->var)))
        return false;
    for (int i = 0; i < expr->operand_count; i++)
        if (!never_changes(self, expr->operands[i]))
            return false;
    return true;
}

IrExpr *keep(Lowering *self, IrExpr *expr)
{
    if (!expr || (expr->size <= REPEATABLE_SIZE && never_changes(self, expr)))
        return expr;
    return ir_read(self->ir, ir_declare(&self->out, new_input(self, expr->type, NULL), expr)->var);
}

IrExpr *share(Lowering *self, IrExpr *expr)
{
    return expr->operand_count ? keep(self, expr) : expr;
}

Nest nest_open(Lowering *self, IrLoopMode mode, int rank, IrExpr *const *extents)
{
    Nest nest = {.outside = self->out.block};
    for (int d = rank - 1; d >= 0; d--)
        nest.indices[d] = ir_read(self->ir, emit_loop(self, mode, i64(self, 0), offset_by(self, extents[d], -1))->var);
    return nest;
}

void nest_close(Lowering *self, const Nest *nest)
{
    emit_into(self, nest->outside);
}

IrExpr *number(Lowering *self, IrType type, int64_t value)
{
    if (ir_type_is_complex(type)) {
        const IrType part = ir_type_of_parts(type);
        return binary(self, IR_COMPLEX, number(self, part, value), number(self, part, 0));
    }
    return ir_type_is_real(type) ? ir_real(self->ir, type, (double)value) : ir_integer(self->ir, type, value);
}

IrExpr *count_steps(Lowering *self, IrExpr *first, IrExpr *last, IrExpr *step)
{
    first = widen(self, first);
    last = widen(self, last);
    step = widen(self, step);
    if (ir_is_value(step, -1))
        return at_least_zero(self, offset_by(self, subtract(self, first, last), 1));
    return at_least_zero(self, binary(self, IR_DIVIDE, add(self, subtract(self, last, first), step), step));
}

IrExpr *element_count(Lowering *self, int rank, IrExpr *const *extents)
{
    IrExpr *count = i64(self, 1);
    for (int d = 0; d < rank; d++)
        count = multiply(self, count, extents[d]);
    return count;
}
