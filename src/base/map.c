#include "base/map.h"

#include <stdint.h>

struct MapSlot {
    const void *key;
    const void *value;
};

static MapSlot *find_slot(const Map *map, const void *key)
{
    size_t at = (size_t)(((uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
    for (;; at++) {
        MapSlot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->key || slot->key == key)
            return slot;
    }
}

static void grow(Arena *arena, Map *map)
{
    const Map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 8;
    map->slots = ARENA_ARRAY(arena, MapSlot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *find_slot(map, old.slots[i].key) = old.slots[i];
}

void *map_get(const Map *map, const void *key)
{
    return map->capacity ? (void *)find_slot(map, key)->value : NULL;
}

void map_put(Arena *arena, Map *map, const void *key, const void *value)
{
    if (2 * map->count >= map->capacity)
        grow(arena, map);
    MapSlot *slot = find_slot(map, key);
    map->count += !slot->key;
    *slot = (MapSlot){key, value};
}

Map map_copy(Arena *arena, const Map *map)
{
    return (Map){arena_copy(arena, map->slots, map->capacity * sizeof(MapSlot)), map->count, map->capacity};
}
