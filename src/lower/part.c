#include "lower/part.h"

Symbol *part_find(const Lowering *self, const Symbol *whole, const Symbol *component)
{
    const SymbolVec *parts = map_get(&self->file->parts, whole);
    for (size_t i = 0; parts && i < parts->count; i++)
        if (parts->items[i]->name == component->name)
            return parts->items[i];
    return NULL;
}

Symbol *part_of(Lowering *self, Symbol *whole, const Symbol *component)
{
    Symbol *part = part_find(self, whole, component);
    if (part)
        return part;
    part = arena_copy(self->arena, component, sizeof *component);
    part->whole = whole;
    if (!map_get(&self->file->parts, whole))
        map_put(self->arena, &self->file->parts, whole, ARENA_NEW(self->arena, SymbolVec));
    SymbolVec *parts = map_get(&self->file->parts, whole);
    VEC_PUSH(self->arena, parts, part);
    return part;
}

bool part_is_private(const Lowering *self, const Designator *designator)
{
    const Symbol *part = designator->symbol;
    VEC_EACH (ref, &designator->refs) {
        part = ref->kind == REF_COMPONENT ? part_find(self, part, ref->component) : NULL;
        if (!part || variable_bound(self, part))
            return part && variable_bound(self, part)->is_private;
    }
    return false;
}

void part_check_whole(Lowering *self, const Symbol *whole)
{
    const SymbolVec *parts = map_get(&self->file->parts, whole);
    for (size_t i = 0; parts && i < parts->count; i++) {
        if (variable_bound(self, parts->items[i]))
            refuse(self, "'%s' cannot be used whole where its component '%s' is private or reduced", whole->name,
                   parts->items[i]->name);
        part_check_whole(self, parts->items[i]);
    }
}
