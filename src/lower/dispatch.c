#include "lower/dispatch.h"

#include "lower/derived.h"

// The hidden binding that does to an object what intent(out) does.
#define RESET "reset%"

// With a null `binding`, that of the type's extensions.
static Name set_of(Arena *arena, const Derived *derived, Name binding)
{
    return name_of(arena_format(arena, "%s.%s%%%s", derived->module, derived->name, binding ? binding : ""));
}

typedef struct Listing {
    FileState *file;
    Scope *scope;
    const Stmt *definition;
    Derived *derived;
    const Binding *binding;
} Listing;

static void list_binding(void *context)
{
    const Listing *listing = context;
    Arena *arena = &listing->file->ir->arena;
    const Name name = listing->binding->name, callee = symbol_linker_name(listing->binding->procedure);
    for (Derived *level = listing->derived; callee && level && derived_find_binding(level, name); level = level->parent)
        VEC_PUSH(arena, &listing->file->result->unit->choices,
                 (IrChoice){set_of(arena, level, name), derived_hash(listing->derived), callee});
}

typedef struct Reset {
    Derived *derived;
    IrProcedure *procedure;
} Reset;

static void lower_reset(Lowering *self, void *context)
{
    const Reset *reset = context;
    IrProcedure *procedure = reset->procedure;
    *procedure = (IrProcedure){.symbol = procedure->symbol, .name = procedure->name};
    VEC_PUSH(self->arena, &procedure->parameters, new_input(self, IR_PTR, NULL));
    self->out.block = &procedure->body;
    const Value object = value_at(type_of_derived(reset->derived), ir_read(self->ir, procedure->parameters.items[0]));
    derived_release(self, &object);
    derived_initialise(self, &object);
}

// Adds the type's procedure for RESET to the unit, and returns its symbol. NULL if it would do nothing.
static Name add_reset(FileState *file, Derived *derived)
{
    Arena *arena = &file->ir->arena;
    if (!derived_default_value(derived) && !derived->has_final)
        return NULL;
    IrProcedure *procedure = ARENA_NEW(arena, IrProcedure);
    const Name symbol = name_of(arena_format(arena, "%s.%s.reset", derived->module, derived->name));
    *procedure = (IrProcedure){.symbol = symbol, .name = derived->name};
    Failure failure;
    if (!lowering_run(file, lower_reset, &(Reset){derived, procedure}, &failure))
        *procedure = (IrProcedure){.symbol = symbol,
                                   .name = derived->name,
                                   .refusal = failure.reason,
                                   .refusal_location = {file->tree->source->path}};
    VEC_PUSH(arena, &file->result->unit->procedures, procedure);
    return symbol;
}

static void list_type(FileState *file, Derived *derived)
{
    Arena *arena = &file->ir->arena;
    if (derived_complete(derived)->is_abstract || derived->is_sequence || derived->is_bind_c ||
        map_get(&file->listed, derived))
        return;
    map_put(arena, &file->listed, derived, derived);
    const Name reset = add_reset(file, derived);
    for (Derived *level = derived; level; level = level->parent) {
        VEC_PUSH(arena, &file->result->unit->choices,
                 (IrChoice){set_of(arena, level, RESET), derived_hash(derived), reset});
        VEC_PUSH(arena, &file->result->unit->choices,
                 (IrChoice){set_of(arena, level, NULL), derived_hash(derived), .callee = NULL});
        // A binding that cannot be resolved is left out, which matters only if a kernel calls it.
        VEC_EACH (binding, &derived_complete(level)->bindings)
            if (binding->procedure && derived_find_binding(derived, binding->name) == binding)
                resolve_try(file->resolver, list_binding, &(Listing){file, .derived = derived, .binding = binding},
                            NULL);
    }
}

static void list_definition(void *context)
{
    const Listing *listing = context;
    const Symbol *symbol = scope_find(listing->scope, listing->definition->name, listing->definition->where);
    if (symbol && symbol->kind == SYMBOL_TYPE)
        list_type(listing->file, symbol->type.derived);
}

void dispatch_list_types(FileState *file, const Unit *unit)
{
    VEC_EACH (stmt, &unit->specification)
        if ((*stmt)->kind == STMT_TYPE)
            resolve_try(file->resolver, list_definition,
                        &(Listing){file, scope_of_unit(file->resolver, unit), .definition = *stmt}, NULL);
}

static void require_known(Lowering *self, const Value *object, IrExpr *is_known)
{
    emit_check(self, negation(self, is_known),
               arena_format(self->arena, "the dynamic type of a %s object is not known in device code",
                            type_spelling(self->arena, object->type)));
}

// Emits `call` as a choice by the tag, and goes into the block for tags that have none.
static IrBlock *emit_choice(Lowering *self, IrStmt call, Derived *declared, Name binding, IrExpr *tag)
{
    list_type(self->file, declared);
    call.callee = set_of(self->arena, declared, binding);
    call.value = widen(self, tag);
    return emit_into(self, &ir_emit(&self->out, call)->otherwise);
}

static IrExpr *is_member(Lowering *self, IrExpr *tag, Derived *ancestor)
{
    IrVar *holds = emit_scalar(self, IR_BOOL, ir_bool(self->ir, true));
    IrBlock *outside = emit_choice(self, (IrStmt){.kind = IR_CALL}, ancestor, NULL, tag);
    ir_assign(&self->out, holds, ir_bool(self->ir, false));
    emit_into(self, outside);
    return ir_read(self->ir, holds);
}

static IrExpr *tag_of(Lowering *self, const Value *object)
{
    IrExpr *tag = keep(self, value_type_tag(self, object));
    if (ir_is_value(tag, 0))
        refuse(self, "the dynamic type of this %s object is not known in device code",
               type_spelling(self->arena, object->type));
    return tag;
}

IrExpr *dispatch_tag(Lowering *self, const Value *object)
{
    IrExpr *tag = tag_of(self, object);
    require_known(self, object, against_zero(self, IR_NOT_EQUAL, tag));
    return tag;
}

IrExpr *dispatch_is(Lowering *self, const Value *object, IrExpr *tag, Derived *derived, bool or_extension)
{
    if (!or_extension)
        return binary(self, IR_EQUAL, tag, ir_integer(self->ir, IR_I32, derived_hash(derived)));
    if (derived_extends(object->type.derived, derived))
        return ir_bool(self->ir, true);
    require_known(self, object, is_member(self, tag, object->type.derived));
    return is_member(self, tag, derived);
}

void dispatch_call(Lowering *self, const Call *call, Value object, IrStmt statement)
{
    statement.text = call->binding;
    IrBlock *outside = emit_choice(self, statement, call->target->type.derived, call->binding, tag_of(self, &object));
    require_known(self, &object, ir_bool(self->ir, false));
    emit_into(self, outside);
}

void dispatch_reset(Lowering *self, const Value *object)
{
    IrExpr *tag = tag_of(self, object);
    const Nest nest = nest_open(self, IR_SEQUENTIAL, object->rank, value_extents(self, object));
    IrStmt call = {.kind = IR_CALL, .text = object->type.derived->name};
    VEC_PUSH(self->arena, &call.arguments, value_element(self, object, nest.indices).base);
    emit_choice(self, call, object->type.derived, RESET, tag);
    require_known(self, object, ir_bool(self->ir, false));
    nest_close(self, &nest);
}
