#include "resolve/number.h"
#include "resolve/state.h"

#include <ctype.h>
#include <string.h>

enum { ADDRESS_BYTES = 8, BOZ_BYTES = 16 };

int64_t size_product(int64_t a, int64_t b)
{
    const Wide product = (Wide)a * b;
    return product > HUGE_SIZE ? HUGE_SIZE : (int64_t)product;
}

int64_t size_aligned(int64_t size, int64_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

int64_t extents_count(const int64_t *extents, int rank)
{
    int64_t count = 1;
    for (int i = 0; i < rank; i++)
        count = size_product(count, extents[i]);
    return count;
}

int64_t trip_count(int64_t first, int64_t last, int64_t step)
{
    const Wide count = ((Wide)last - first + step) / step;
    return count < 0 ? 0 : count > HUGE_SIZE ? HUGE_SIZE : (int64_t)count;
}

Type type_of(TypeCategory category, int kind)
{
    return (Type){.category = category, .kind = kind, .length = UNKNOWN_LENGTH};
}

Type type_of_character(int kind, int64_t length)
{
    return (Type){.category = TYPE_CHARACTER, .kind = kind, .length = length};
}

Type type_of_derived(Derived *derived)
{
    return (Type){.category = TYPE_DERIVED, .length = UNKNOWN_LENGTH, .derived = derived};
}

bool type_is_numeric(Type type)
{
    return type.category == TYPE_INTEGER || type.category == TYPE_REAL || type.category == TYPE_COMPLEX;
}

// Separate definitions of a sequence or bind(c) type are one type.
static bool derived_same(Derived *a, Derived *b)
{
    if (a == b || a->name != b->name)
        return a == b;
    derived_complete(a);
    derived_complete(b);
    return a->module == b->module || (a->is_sequence && b->is_sequence) || (a->is_bind_c && b->is_bind_c);
}

bool type_same(Type a, Type b)
{
    return a.category == b.category && a.kind == b.kind &&
           (a.category != TYPE_DERIVED || derived_same(a.derived, b.derived));
}

Type type_common(Type a, Type b)
{
    if (a.category != b.category && (a.category == TYPE_BOZ || b.category == TYPE_BOZ))
        return a.category == TYPE_BOZ ? b : a;
    if (a.category != b.category && (a.category == TYPE_INTEGER || b.category == TYPE_INTEGER))
        return a.category == TYPE_INTEGER ? b : a;
    return type_of(b.category == TYPE_COMPLEX ? TYPE_COMPLEX : a.category, a.kind > b.kind ? a.kind : b.kind);
}

int64_t type_bytes(Type type)
{
    switch (type.category) {
    case TYPE_INTEGER:
    case TYPE_LOGICAL:
    case TYPE_REAL:
        return type_alignment(type);
    case TYPE_COMPLEX:
        return 2 * type_alignment(type);
    case TYPE_CHARACTER:
        return type.length == UNKNOWN_LENGTH ? UNKNOWN_LENGTH : size_product(type.length, type.kind);
    case TYPE_DERIVED:
        return derived_complete(type.derived)->bytes;
    case TYPE_BOZ:
        return BOZ_BYTES;
    default:
        return UNKNOWN_LENGTH;
    }
}

int64_t type_alignment(Type type)
{
    if (type.category == TYPE_DERIVED)
        return derived_complete(type.derived)->alignment;
    return type.kind ? size_aligned(type.kind, type.kind > 8 ? 16 : 1) : 1;
}

static const char *const category_names[] = {
    [TYPE_NONE] = "no type",      [TYPE_INTEGER] = "integer", [TYPE_REAL] = "real",
    [TYPE_COMPLEX] = "complex",   [TYPE_LOGICAL] = "logical", [TYPE_CHARACTER] = "character",
    [TYPE_BOZ] = "a BOZ literal",
};

const char *type_spelling(Arena *arena, Type type)
{
    if (type.category == TYPE_DERIVED || type.category == TYPE_ANY)
        return arena_format(arena, "%s(%s)", type.is_class ? "class" : "type", type.derived ? type.derived->name : "*");
    const char *name = category_names[type.category];
    if (type.category == TYPE_NONE || type.category == TYPE_BOZ || (type.category == TYPE_CHARACTER && type.kind == 1))
        return name;
    return arena_format(arena, type.category == TYPE_CHARACTER ? "%s(kind=%d)" : "%s(%d)", name, type.kind);
}

void type_check_kind(Resolver *resolver, Type type, Location where)
{
    const int kind = type.kind;
    bool exists = kind == 1 || kind == 2 || kind == 4 || kind == 8 || kind == 16;
    if (type.category == TYPE_REAL || type.category == TYPE_COMPLEX)
        exists = real_model(kind) != NULL;
    else if (type.category == TYPE_CHARACTER)
        exists = kind == 1 || kind == 4;
    if (!exists)
        resolve_fail(resolver, where, "there is no %s type of kind %d", category_names[type.category], kind);
}

Derived *derived_new(Resolver *resolver, Name name, Name module, void (*define)(Derived *derived))
{
    Derived *derived = ARENA_NEW(resolver->arena, Derived);
    *derived = (Derived){.name = name, .module = module, .source = ARENA_NEW(resolver->arena, DerivedSource)};
    derived->source->resolver = resolver;
    derived->source->define = define;
    return derived;
}

static void add_length_components(Derived *derived)
{
    Resolver *resolver = derived->source->resolver;
    for (size_t i = 0, count = derived->components.count; i < count; i++) {
        Symbol *component = derived->components.items[i];
        if (component->kind != SYMBOL_VARIABLE || component->length_kind != LENGTH_DEFERRED)
            continue;
        const Name name = name_of(arena_format(resolver->arena, "_%s_length", component->name));
        component->length_component = symbol_new(resolver, name, SYMBOL_VARIABLE, component->where);
        component->length_component->type = type_of(TYPE_INTEGER, 8);
        VEC_PUSH(resolver->arena, &derived->components, component->length_component);
    }
}

static void place_component(Derived *derived, Symbol *component)
{
    Resolver *resolver = derived->source->resolver;
    const bool is_address = component->is_pointer || component->is_allocatable;
    component->bytes = symbol_bytes(component);
    if (component->bytes < 0 || derived->bytes + component->bytes >= HUGE_SIZE)
        resolve_fail(resolver, component->where, "the component '%s' of '%s' has no usable constant size",
                     component->name, derived->name);
    const int64_t alignment = is_address ? ADDRESS_BYTES : type_alignment(component->type);
    component->offset = size_aligned(derived->bytes, alignment);
    derived->bytes = component->offset + component->bytes;
    if (alignment > derived->alignment)
        derived->alignment = alignment;

    const Derived *inner = is_address ? NULL : component->type.derived;
    derived->has_allocatable |= component->is_allocatable || (inner && inner->has_allocatable);
    derived->has_pointer |= component->is_pointer || (inner && inner->has_pointer);
    derived->has_final |= inner && inner->has_final;
    map_put(resolver->arena, &derived->source->components, component->name, component);
}

static void lay_out(void *context)
{
    Derived *derived = context;
    *derived = (Derived){.name = derived->name, .module = derived->module, .alignment = 1, .source = derived->source};
    derived->source->define(derived);
    add_length_components(derived);
    derived->has_final = derived->finals.count > 0;
    VEC_EACH (component, &derived->components)
        place_component(derived, *component);
    derived->bytes = size_aligned(derived->bytes, derived->alignment);
}

Derived *derived_complete(Derived *derived)
{
    DerivedSource *source = derived->source;
    once_run(source->resolver, &source->layout, derived->name, source->where, lay_out, derived);
    return derived;
}

bool derived_extends(Derived *derived, Derived *ancestor)
{
    while (derived && !derived_same(derived, ancestor))
        derived = derived_complete(derived)->parent;
    return derived != NULL;
}

Symbol *derived_own_component(Derived *derived, Name name)
{
    return map_get(&derived_complete(derived)->source->components, name);
}

bool derived_has_component(Derived *derived, Name name)
{
    while (derived && !derived_own_component(derived, name))
        derived = derived->parent;
    return derived != NULL;
}

const Binding *derived_find_binding(Derived *derived, Name name)
{
    for (; derived; derived = derived->parent)
        VEC_EACH (binding, &derived_complete(derived)->bindings)
            if (binding->name == name)
                return binding;
    return NULL;
}

bool derived_is_c_address(const Derived *derived)
{
    return !strcmp(derived->module, "__iso_c_binding");
}

// gfortran's name for a type across the program: "ocean_Grid".
static const char *unique_name(const Derived *derived)
{
    return arena_format(derived->source->resolver->arena, "%s_%c%s", derived->module,
                        toupper((unsigned char)derived->name[0]), derived->name + 1);
}

static int32_t hash_of(const char *name)
{
    uint32_t hash = 0;
    for (const char *at = name; *at; at++)
        hash = hash * 65599 + (unsigned char)*at;
    return (int32_t)(hash % 100000000);
}

int32_t derived_hash(Derived *derived)
{
    return hash_of(unique_name(derived));
}

int32_t type_hash(Arena *arena, Type type)
{
    static const char *const names[TYPE_BOZ + 1] = {[TYPE_INTEGER] = "INTEGER",
                                                    [TYPE_REAL] = "REAL",
                                                    [TYPE_COMPLEX] = "COMPLEX",
                                                    [TYPE_LOGICAL] = "LOGICAL",
                                                    [TYPE_CHARACTER] = "CHARACTER"};
    if (type.category == TYPE_DERIVED)
        return derived_hash(type.derived);
    return names[type.category] ? hash_of(arena_format(arena, "%s(%d)", names[type.category], type.kind)) : 0;
}
