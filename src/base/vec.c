#include "base/vec.h"

#include <string.h>

void *vec_make_room(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_bytes)
{
    if (count < *capacity)
        return items;
    *capacity = count < 2 ? 4 : 2 * count;
    void *larger = arena_alloc(arena, *capacity * item_bytes);
    if (count)
        memcpy(larger, items, count * item_bytes);
    return larger;
}
