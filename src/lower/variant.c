#include "lower/variant.h"

#include "lower/call.h"
#include "parse/selector.h"

// Its definition or its interface body, if this file has either.
static const Unit *declaring_unit(const Symbol *symbol)
{
    const Procedure *procedure = symbol->procedure;
    const Symbol *local = procedure->dummies.count ? procedure->dummies.items[0] : procedure->result;
    if (procedure->body)
        return procedure->body->unit;
    const Unit *unit = local && local->owner ? local->owner->unit : NULL;
    return unit && unit->is_interface && unit->name == symbol->name ? unit : NULL;
}

Symbol *variant_of(Lowering *self, Symbol *base)
{
    const Unit *unit = declaring_unit(base);
    Choice choice = {0};
    const Expr *name = NULL;
    for (size_t i = 0; unit && i < unit->specification.count; i++) {
        const Stmt *stmt = unit->specification.items[i];
        if (stmt->kind != STMT_DIRECTIVE || stmt->directive->leaves != OMP_DECLARE_VARIANT)
            continue;
        const Clause *match = directive_find(stmt->directive, CLAUSE_MATCH);
        if (match && !stmt->directive->problem)
            selector_consider(&choice, match, self->constructs | OMP_TARGET);
        if (!match || stmt->directive->problem || choice.undecided)
            resolve_fail(
                self->file->resolver, stmt->where,
                "this 'declare variant' is not supported in device code, where it must be decided when compiling");
        name = choice.best == match ? stmt->directive->arguments.items[0] : name;
    }
    if (!name)
        return base;
    Symbol *variant = scope_find(scope_of_unit(self->file->resolver, unit), name->name, name->where);
    if (!variant || variant->kind != SYMBOL_PROCEDURE ||
        variant->procedure->dummies.count != base->procedure->dummies.count)
        resolve_fail(self->file->resolver, name->where, "the variant '%s' needs an interface like that of '%s'",
                     name->name, base->name);
    return variant;
}

bool variant_forward(Lowering *self, Symbol *base, const IrProcedure *procedure)
{
    Symbol *variant = variant_of(self, base);
    if (variant == base || base->procedure->kind == PROCEDURE_INTERNAL)
        return false;
    IrStmt call = {
        .kind = IR_CALL, .var = procedure->result, .callee = callee_symbol(self, variant), .text = variant->name};
    VEC_EACH (parameter, &procedure->parameters)
        VEC_PUSH(self->arena, &call.arguments, ir_read(self->ir, *parameter));
    ir_emit(&self->out, call);
    return true;
}
