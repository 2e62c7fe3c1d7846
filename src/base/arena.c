#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// With 0, each allocation is a block of its own, whose bounds a sanitizer can see.
#ifndef ARENA_CHUNK_BYTES
#define ARENA_CHUNK_BYTES (256 * 1024)
#endif

struct ArenaChunk {
    ArenaChunk *previous;
    max_align_t data[];
};

static void *require(void *memory)
{
    if (!memory) {
        fputs("warpfort: error: out of memory\n", stderr);
        exit(1);
    }
    return memory;
}

void *checked_realloc(void *memory, size_t bytes)
{
    return require(realloc(memory, bytes ? bytes : 1));
}

static char *add_chunk(Arena *arena, size_t bytes)
{
    ArenaChunk *chunk = require(calloc(1, sizeof(ArenaChunk) + bytes));
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    return (char *)chunk->data;
}

void *arena_alloc(Arena *arena, size_t bytes)
{
    if (bytes > ARENA_CHUNK_BYTES / 4 || !ARENA_CHUNK_BYTES)
        return add_chunk(arena, bytes);
    const size_t alignment = alignof(max_align_t);
    bytes = bytes ? (bytes + alignment - 1) / alignment * alignment : alignment;
    if (!arena->next || (size_t)(arena->end - arena->next) < bytes) {
        arena->next = add_chunk(arena, ARENA_CHUNK_BYTES);
        arena->end = arena->next + ARENA_CHUNK_BYTES;
    }
    void *memory = arena->next;
    arena->next += bytes;
    return memory;
}

void *arena_copy(Arena *arena, const void *source, size_t bytes)
{
    void *copy = arena_alloc(arena, bytes);
    if (bytes)
        memcpy(copy, source, bytes);
    return copy;
}

char *arena_string(Arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    if (length)
        memcpy(copy, text, length);
    return copy;
}

char *arena_vformat(Arena *arena, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char usual[512]; // so that most text is formatted only once
    const size_t bytes = (size_t)vsnprintf(usual, sizeof usual, format, again) + 1;
    va_end(again);
    if (bytes <= sizeof usual)
        return arena_copy(arena, usual, bytes);
    char *text = arena_alloc(arena, bytes);
    vsnprintf(text, bytes, format, arguments);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(Arena *arena)
{
    for (ArenaChunk *chunk = arena->chunks, *previous; chunk; chunk = previous) {
        previous = chunk->previous;
        free(chunk);
    }
    *arena = (Arena){0};
}
