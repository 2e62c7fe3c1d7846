// base/map.h: a hash table keyed by address, such as an interned name or a node. A zeroed Map is empty.
// It cannot be iterated, so no output can come to depend on addresses: keep a vector beside it for order.
#pragma once
#include "base/arena.h"

typedef struct MapSlot MapSlot;

typedef struct Map {
    MapSlot *slots;
    size_t count, capacity;
} Map;

// Returns NULL for an absent key.
void *map_get(const Map *map, const void *key);
// `key` must not be NULL. Putting NULL makes the key absent.
void map_put(Arena *arena, Map *map, const void *key, const void *value);
Map map_copy(Arena *arena, const Map *map);
