#include "lower/atomic.h"

#include "ir/walk.h"
#include "lower/array.h"
#include "lower/designator.h"
#include "lower/expression.h"
#include "lower/terms.h"

// The statements of an atomic construct, taken apart.
typedef struct Atomic {
    const Term *variable;
    const Term *value;     // what it is given; NULL for a read
    const Term *condition; // under which it is, or NULL
    const Term *capture;   // what receives its value, or NULL
    bool captures_old, captures_only_failure;
} Atomic;

static const Term *unconverted(const Term *term)
{
    return term->kind == TERM_CONVERT ? term->left : term;
}

static Assignment assignment_of(Lowering *self, const Stmt *stmt)
{
    const Assignment assignment = stmt->kind == STMT_ASSIGN ? resolve_assignment(self->scope, stmt) : (Assignment){0};
    if (!assignment.target || assignment.target->rank || assignment.value->rank ||
        !type_is_simple(assignment.target->type))
        refuse(self, "an atomic construct must assign a scalar number or logical");
    return assignment;
}

static void take_update(Lowering *self, Atomic *atomic, const Stmt *stmt)
{
    if (stmt->kind == STMT_IF) {
        const Arm *first = &stmt->arms.items[0], *last = &VEC_LAST(&stmt->arms);
        if (stmt->arms.count > 2 || first->body.count != 1 || last->body.count != 1 ||
            (last != first && last->condition))
            refuse(self, "this is not a form that 'atomic compare' allows");
        atomic->condition = resolve_expr(self->scope, first->condition);
        if (last != first) {
            atomic->capture = assignment_of(self, last->body.items[0]).target;
            atomic->captures_old = atomic->captures_only_failure = true;
        }
        stmt = first->body.items[0];
    }
    const Assignment update = assignment_of(self, stmt);
    atomic->variable = update.target;
    atomic->value = update.value;
}

static void take_pair(Lowering *self, Atomic *atomic, const Stmt *first, const Stmt *second)
{
    take_update(self, atomic, second);
    const Assignment before = first->kind == STMT_ASSIGN ? assignment_of(self, first) : (Assignment){0};
    atomic->captures_old = before.value && term_same(unconverted(before.value), atomic->variable);
    if (!atomic->captures_old)
        take_update(self, atomic, first);
    const Assignment capture = atomic->captures_old ? before : assignment_of(self, second);
    if (!term_same(unconverted(capture.value), atomic->variable))
        refuse(self, "one statement of 'atomic capture' must copy the variable that the other assigns");
    atomic->capture = capture.target;
}

static Atomic take_apart(Lowering *self, const Stmt *construct)
{
    Atomic atomic = {0};
    const StmtVec *body = &construct->body;
    if (!body->count || body->count > 2)
        refuse(self, "an atomic construct must have one statement or two");
    if (body->count == 2) {
        take_pair(self, &atomic, body->items[0], body->items[1]);
    } else if (directive_find(construct->directive, CLAUSE_READ)) {
        const Assignment read = assignment_of(self, body->items[0]);
        atomic = (Atomic){.variable = unconverted(read.value), .capture = read.target, .captures_old = true};
    } else {
        take_update(self, &atomic, body->items[0]);
    }
    if (atomic.variable->kind != TERM_DESIGNATOR)
        refuse(self, "an atomic construct must read or assign a variable");
    return atomic;
}

typedef struct Splitter {
    Lowering *lowering;
    const Term *variable;
    const Operand *old;
    Map leaves;
} Splitter;

static bool is_variable(const Term *term, void *context)
{
    return term_same(term, ((const Splitter *)context)->variable);
}

// Evaluates now the parts of a term that do not read the variable, so that only its combination with them is atomic.
static void split(Splitter *splitter, const Term *term)
{
    Lowering *self = splitter->lowering;
    if (!term)
        return;
    if (is_variable(term, splitter)) {
        map_put(self->arena, &splitter->leaves, term, splitter->old);
    } else if (term_is_elemental(term) && term_any(term, is_variable, splitter)) {
        const TermVec operands = term_operands(self->arena, term);
        VEC_EACH (operand, &operands)
            split(splitter, *operand);
    } else {
        IrExpr *value = lower_number(self, term);
        map_put(self->arena, &splitter->leaves, term, operand_of_value(self, value_computed(term->type, value)));
    }
}

// The term as one expression, with the temporaries that it would have declared written out.
static IrExpr *combine(Splitter *splitter, const Term *term)
{
    Lowering *self = splitter->lowering;
    split(splitter, term);
    IrBlock declarations = {0};
    IrBlock *outside = emit_into(self, &declarations);
    self->point = &(Point){.leaves = &splitter->leaves};
    IrExpr *value = lower_number(self, term);
    self->point = NULL;
    emit_into(self, outside);
    Map definitions = {0};
    VEC_EACH (each, &declarations) {
        const IrStmt *declaration = *each;
        if (declaration->kind != IR_DECLARE || !map_get(&self->constants, declaration->var))
            refuse(self, "this is not a form of update that an atomic construct allows");
        map_put(self->arena, &definitions, ir_read(self->ir, declaration->var),
                ir_substitute(self->ir, declaration->value, &definitions));
    }
    return ir_substitute(self->ir, value, &definitions);
}

void lower_atomic(Lowering *self, const Stmt *construct)
{
    self->out.location = construct->body.count ? construct->body.items[0]->where : construct->where;
    const Atomic atomic = take_apart(self, construct);
    const Value place = atomic.value ? lower_target(self, atomic.variable) : lower_value(self, atomic.variable);
    const IrType type = stored_type(self, place.type);
    const Value old = {.type = place.type, .scalar = emit_scalar(self, type, NULL)};
    Splitter splitter = {self, atomic.variable, operand_of_value(self, old), .leaves = {0}};
    IrExpr *value = atomic.value ? ir_convert(self->ir, type, combine(&splitter, atomic.value)) : NULL;
    IrExpr *condition = atomic.condition ? combine(&splitter, atomic.condition) : NULL;
    if (condition)
        value = choose(self, condition, value, ir_read(self->ir, old.scalar));
    IrExpr *address = value_address(self, &place);
    ir_emit(&self->out, (IrStmt){.kind = IR_ATOMIC, .var = old.scalar, .address = address, .value = value});
    if (!atomic.capture)
        return;
    IrBlock *outside = atomic.captures_only_failure ? emit_if(self, negation(self, condition)) : self->out.block;
    const Value capture = lower_target(self, atomic.capture);
    IrExpr *seen = atomic.captures_old ? ir_read(self->ir, old.scalar) : value;
    value_write(self, &capture, convert_number(self, stored_type(self, capture.type), seen));
    emit_into(self, outside);
}
