#include "lower/derived.h"

#include "lower/allocation.h"
#include "lower/designator.h"
#include "lower/expression.h"
#include "lower/pointer.h"

// Copying or freeing an object is written out in full, so this bounds the code for one.
enum { MAX_OWNED_COMPONENTS = 1000 };

bool type_has_allocatable(Type type)
{
    return type.category == TYPE_DERIVED && derived_complete(type.derived)->has_allocatable;
}

// Counts down from `budget`, which a type that holds itself always exhausts.
static int count_owned(Derived *derived, int budget)
{
    VEC_EACH (component, &derived_complete(derived)->components) {
        const bool holds_more = !(*component)->is_pointer && type_has_allocatable((*component)->type);
        if (budget >= 0 && (holds_more || (*component)->is_allocatable))
            budget = holds_more ? count_owned((*component)->type.derived, budget - 1) : budget - 1;
    }
    return budget;
}

static void check_supported(Lowering *self, Derived *derived)
{
    if (derived_complete(derived)->has_final)
        refuse(self, "the type '%s' has a final procedure, which is not supported in device code", derived->name);
    if (count_owned(derived, MAX_OWNED_COMPONENTS) < 0)
        refuse(self, "the allocatable components of the type '%s' are recursive or number more than %d", derived->name,
               MAX_OWNED_COMPONENTS);
}

void derived_initialise(Lowering *self, const Value *object)
{
    const Term *initial = object->type.category == TYPE_DERIVED ? derived_default_value(object->type.derived) : NULL;
    if (!initial)
        return;
    if (object->type.is_class)
        refuse(self, "the default initialisation of a polymorphic object is not supported in device code");
    const Value pattern = value_constant(self, initial);
    value_copy_all(self, object, &pattern);
}

void derived_release(Lowering *self, const Value *object)
{
    if (object->type.category != TYPE_DERIVED)
        return;
    check_supported(self, object->type.derived);
    if (!type_has_allocatable(object->type))
        return;
    const Nest nest = nest_open(self, IR_SEQUENTIAL, object->rank, value_extents(self, object));
    const Value element = value_element(self, object, nest.indices);
    VEC_EACH (component, &object->type.derived->components) {
        if ((*component)->is_pointer)
            continue;
        const Variable part = component_of(self, &element, *component);
        if (part.descriptor)
            allocation_release(self, *component, part.descriptor);
        else
            derived_release(self, &part.value);
    }
    nest_close(self, &nest);
}

static void check_intrinsic_assignment(Lowering *self, Derived *derived)
{
    VEC_EACH (component, &derived_complete(derived)->components) {
        const Symbol *part = *component;
        if (part->type.category != TYPE_DERIVED || part->is_pointer)
            continue;
        if (resolve_component_assignment(part->type.derived))
            refuse(self, "the defined assignment of the component '%s' is not supported in device code", part->name);
        if (!part->is_allocatable)
            check_intrinsic_assignment(self, part->type.derived);
    }
}

static void assign_component(Lowering *self, const Value *place, const Value *source, const Symbol *component)
{
    if (!component->is_allocatable && (component->is_pointer || !type_has_allocatable(component->type))) {
        const IrStmt copy = {
            .kind = IR_COPY,
            .address = ir_field(self->ir, place->base, component->offset, component->bytes, component->name),
            .source = ir_field(self->ir, source->base, component->offset, component->bytes, component->name),
            .value = i64(self, component->bytes)};
        ir_emit(&self->out, copy);
        return;
    }
    const Variable to = component_of(self, place, component), from = component_of(self, source, component);
    const Value contents = variable_value(self, component, &from);
    if (to.descriptor)
        allocation_copy(self, component, to.descriptor, &contents, variable_has_target(self, &from));
    else
        derived_assign_all(self, &to.value, &contents);
}

void derived_assign(Lowering *self, const Value *place, const Value *source)
{
    if (place->type.category == TYPE_DERIVED) {
        if (place->type.is_class)
            refuse(self, "assignment to a polymorphic variable is not supported in device code");
        check_supported(self, place->type.derived);
        check_intrinsic_assignment(self, place->type.derived);
    }
    if (!type_has_allocatable(place->type)) {
        value_copy(self, place, source);
        return;
    }
    const Value to = value_keep(self, *place), from = value_keep(self, *source);
    VEC_EACH (component, &place->type.derived->components)
        assign_component(self, &to, &from, *component);
}

void derived_assign_all(Lowering *self, const Value *place, const Value *source)
{
    const Nest nest = nest_open(self, IR_ELEMENTWISE, place->rank, value_extents(self, place));
    const Value to = value_element(self, place, nest.indices), from = value_element(self, source, nest.indices);
    derived_assign(self, &to, &from);
    nest_close(self, &nest);
}

static void construct_component(Lowering *self, const Value *object, const Symbol *component, const Term *argument)
{
    if (!argument && !component->is_allocatable)
        return;
    const Variable part = component_of(self, object, component);
    if (!argument || argument->kind == TERM_NULL) {
        if (!part.descriptor)
            refuse(self, "the component '%s' cannot be null", component->name);
        pointer_nullify(self, part.descriptor);
        return;
    }
    Value value = value_keep(self, component->is_pointer ? lower_target(self, argument) : lower_value(self, argument));
    if (component->is_allocatable) {
        const Symbol *whole = term_whole_symbol(argument);
        const Value copy = value_declare(self, NULL, &value);
        IrExpr *exists =
            whole && whole->is_allocatable ? against_zero(self, IR_NOT_EQUAL, value.base) : ir_bool(self->ir, true);
        pointer_nullify(self, part.descriptor);
        IrBlock *outside = emit_if(self, exists);
        value_copy_all(self, &copy, &value);
        pointer_set(self, part.descriptor, &copy);
        emit_into(self, outside);
    } else if (component->is_pointer) {
        pointer_set(self, part.descriptor, &value);
    } else {
        value_copy_all(self, &part.value, &value);
    }
}

Value lower_structure(Lowering *self, const Term *structure)
{
    const Value object = value_temporary(self, structure->type, NULL, 0, NULL);
    const SymbolVec *components = &derived_complete(structure->type.derived)->components;
    bool is_complete = true;
    VEC_EACH (argument, &structure->arguments)
        is_complete &= *argument != NULL;
    if (!is_complete)
        derived_initialise(self, &object);
    for (size_t i = 0; i < structure->arguments.count; i++)
        construct_component(self, &object, components->items[i], structure->arguments.items[i]);
    return object;
}
