#include "lower/dispatch.h"

#include "lower/call.h"

typedef struct Family {
    Lowering *lowering;
    Derived *ancestor;
    VEC(Derived *) members; // those that an object can have
} Family;

static void add_member(Family *family, Derived *derived)
{
    VEC_EACH (member, &family->members)
        if (*member == derived)
            return;
    if (!derived_complete(derived)->is_abstract && derived_extends(derived, family->ancestor))
        VEC_PUSH(family->lowering->arena, &family->members, derived);
}

static void add_defined_in(Family *family, const UnitVec *units)
{
    VEC_EACH (unit, units) {
        Scope *scope = scope_of_unit(family->lowering->file->resolver, *unit);
        VEC_EACH (stmt, &(*unit)->specification) {
            if ((*stmt)->kind != STMT_TYPE || !(*stmt)->declaration->parent)
                continue;
            const Symbol *symbol = scope_find(scope, (*stmt)->name, (*stmt)->where);
            if (symbol && symbol->kind == SYMBOL_TYPE)
                add_member(family, symbol->type.derived);
        }
        add_defined_in(family, &(*unit)->contains);
    }
}

static Family family_of(Lowering *self, Derived *ancestor)
{
    Family family = {.lowering = self, .ancestor = ancestor};
    add_member(&family, ancestor);
    add_defined_in(&family, &self->file->tree->units);
    return family;
}

static IrExpr *has_tag_of(Lowering *self, IrExpr *tag, Derived *derived)
{
    return binary(self, IR_EQUAL, tag, ir_integer(self->ir, IR_I32, derived_hash(derived)));
}

static IrExpr *is_member(Lowering *self, IrExpr *tag, Derived *ancestor)
{
    const Family family = family_of(self, ancestor);
    IrExpr *holds = ir_bool(self->ir, false);
    VEC_EACH (member, &family.members)
        holds = binary(self, IR_OR, holds, has_tag_of(self, tag, *member));
    return holds;
}

static void require_known(Lowering *self, const Value *object, IrExpr *is_known)
{
    const char *type = type_spelling(self->arena, object->type);
    if (ir_is_value(is_known, false))
        refuse(self, "the dynamic type of this %s object is not known in device code", type);
    emit_check(self, negation(self, is_known),
               arena_format(self->arena, "the dynamic type of a %s object is not known in device code", type));
}

IrExpr *dispatch_tag(Lowering *self, const Value *object)
{
    IrExpr *tag = keep(self, value_type_tag(self, object));
    require_known(self, object, against_zero(self, IR_NOT_EQUAL, tag));
    return tag;
}

IrExpr *dispatch_is(Lowering *self, const Value *object, IrExpr *tag, Derived *derived, bool or_extension)
{
    if (!or_extension)
        return has_tag_of(self, tag, derived);
    if (derived_extends(object->type.derived, derived))
        return ir_bool(self->ir, true);
    require_known(self, object, is_member(self, tag, object->type.derived));
    return is_member(self, tag, derived);
}

void dispatch_call(Lowering *self, const Call *call, Value object, IrStmt statement)
{
    Derived *declared = call->target->type.derived;
    IrExpr *tag = keep(self, value_type_tag(self, &object));
    require_known(self, &object, is_member(self, tag, declared));
    const Family family = family_of(self, declared);
    IrBlock *outside = self->out.block;
    VEC_EACH (member, &family.members) {
        statement.callee = callee_symbol(self, derived_find_binding(*member, call->binding)->procedure);
        IrStmt *test = member == &VEC_LAST(&family.members) ? NULL : ir_if(&self->out, has_tag_of(self, tag, *member));
        if (test)
            emit_into(self, &test->body);
        // Passes rewrite the arguments in place, so each call has its own list.
        IrExprVec *arguments = &statement.arguments;
        arguments->items = arena_copy(self->arena, arguments->items, arguments->count * sizeof *arguments->items);
        arguments->capacity = arguments->count;
        ir_emit(&self->out, statement);
        if (test)
            emit_into(self, &test->otherwise);
    }
    emit_into(self, outside);
}
