// Reads a derived type's definition from the source.
#include "resolve/names.h"

static void add_parent(Derived *derived, Name name)
{
    const DerivedSource *source = derived->source;
    const TypeSpec spec = {.keyword = SPEC_TYPE, .name = name};
    Symbol *component = symbol_new(source->resolver, name, SYMBOL_VARIABLE, source->where);
    component->type = resolve_type(source->scope, &spec, source->where, NULL);
    component->is_parent_component = true;
    derived->parent = component->type.derived;
    VEC_PUSH(source->resolver->arena, &derived->components, component);
}

static void add_component(Derived *derived, const Declaration *declaration, const Entity *entity)
{
    Resolver *resolver = derived->source->resolver;
    Symbol *component = symbol_new(resolver, entity->name, SYMBOL_VARIABLE, entity->where);
    SymbolSource *source = component->source;
    source->written.scope = derived->source->scope;
    source->evaluate = evaluate_written;
    written_add_entity(&source->written, declaration, entity);
    if (source->written.interface) {
        // Its interface may need this very type, and so waits until the component is used.
        component->kind = SYMBOL_PROCEDURE;
        component->is_pointer = true;
        source->complete = declare_procedure;
        source->is_nopass = declaration->attributes & ATTR_NOPASS;
        source->passed_dummy = declaration->pass;
    } else {
        declare_data_object(component);
    }
    VEC_PUSH(resolver->arena, &derived->components, component);
}

static Symbol *bound_procedure(Derived *derived, Name name, Location where)
{
    Symbol *procedure = lookup_symbol(derived->source->scope, name, where);
    if (!procedure)
        resolve_fail(derived->source->resolver, where, "the procedure '%s' is not declared", name);
    return procedure;
}

static void add_specific_binding(Derived *derived, const Declaration *declaration, const Entity *entity)
{
    const Name interface = declaration->type ? declaration->type->name : NULL;
    const Name procedure = entity->target ? entity->target : interface ? interface : entity->name;
    const Binding binding = {.name = entity->name,
                             .procedure = bound_procedure(derived, procedure, entity->where),
                             .is_deferred = declaration->attributes & ATTR_DEFERRED,
                             .is_non_overridable = declaration->attributes & ATTR_NON_OVERRIDABLE,
                             .is_nopass = declaration->attributes & ATTR_NOPASS,
                             .passed_dummy = declaration->pass};
    VEC_PUSH(derived->source->resolver->arena, &derived->bindings, binding);
}

static void add_bindings(Derived *derived, const Stmt *stmt)
{
    Arena *arena = derived->source->resolver->arena;
    if (stmt->kind == STMT_GENERIC) {
        Binding binding = {.name = stmt->name};
        VEC_EACH (entity, &stmt->declaration->entities)
            VEC_PUSH(arena, &binding.specifics, entity->name);
        VEC_PUSH(arena, &derived->bindings, binding);
    } else if (stmt->kind == STMT_BINDING) {
        VEC_EACH (entity, &stmt->declaration->entities)
            add_specific_binding(derived, stmt->declaration, entity);
    } else if (stmt->kind == STMT_FINAL) {
        VEC_EACH (entity, &stmt->declaration->entities)
            VEC_PUSH(arena, &derived->finals, bound_procedure(derived, entity->name, entity->where));
    }
}

void declare_derived(Derived *derived)
{
    Resolver *resolver = derived->source->resolver;
    const Stmt *stmt = derived->source->statement;
    const Declaration *declaration = stmt->declaration;
    if (declaration->entities.count)
        resolve_fail(resolver, stmt->where, "'%s' has type parameters, which are not supported", derived->name);
    derived->is_bind_c = declaration->attributes & ATTR_BIND;
    derived->is_abstract = declaration->attributes & ATTR_ABSTRACT;
    derived->is_sequence = declaration->attributes & ATTR_SEQUENCE;
    if (declaration->parent)
        add_parent(derived, declaration->parent);
    VEC_EACH (item, &stmt->body) {
        const Stmt *inner = *item;
        if (inner->kind == STMT_UNION || inner->kind == STMT_TYPE)
            resolve_fail(resolver, inner->where, "unions and nested structures are not supported");
        if (inner->kind == STMT_ATTRIBUTE)
            derived->is_sequence |= (inner->declaration->attributes & ATTR_SEQUENCE) != 0;
        if (inner->kind == STMT_DECLARE)
            VEC_EACH (entity, &inner->declaration->entities)
                add_component(derived, inner->declaration, entity);
    }
    VEC_EACH (binding, &stmt->bindings)
        add_bindings(derived, *binding);
}
