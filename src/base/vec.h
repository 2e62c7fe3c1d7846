// base/vec.h: growable arrays in an arena. A zeroed vector is empty.
//
//   typedef VEC(Token) TokenVec;
//   VEC_PUSH(arena, &tokens, token);
//   VEC_EACH (token, &tokens) use(*token);
#pragma once
#include "base/arena.h"

#define VEC(Type)        \
    struct {             \
        Type *items;     \
        size_t count;    \
        size_t capacity; \
    }

// Returns `items`, or a larger copy if `count` has reached `*capacity`.
void *vec_make_room(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_bytes);

// The item is evaluated first, so it may itself push onto the vector.
#define VEC_PUSH(arena, vec, ...)                                                                             \
    do {                                                                                                      \
        __typeof__(*(vec)->items) pushed_ = (__VA_ARGS__);                                                    \
        (vec)->items = vec_make_room((arena), (vec)->items, (vec)->count, &(vec)->capacity, sizeof(pushed_)); \
        (vec)->items[(vec)->count++] = pushed_;                                                               \
    } while (0)

// `item` points at each element in turn. The body must not push onto the vector.
#define VEC_EACH(item, vec) \
    for (__typeof__(*(vec)->items) *item = (vec)->items; (item) && (item) < (vec)->items + (vec)->count; (item)++)

#define VEC_LAST(vec) ((vec)->items[(vec)->count - 1])

typedef VEC(const char *) StringVec;
