#include "base/name.h"

#include "base/arena.h"

#include <string.h>

typedef struct Entry {
    Name text;
    size_t length;
    uint64_t hash;
} Entry;

static struct {
    Arena arena;
    Entry *entries;
    size_t count, capacity;
} table;

uint64_t hash_bytes(const void *bytes, size_t length)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static Entry *find_entry(const char *text, size_t length, uint64_t hash)
{
    for (size_t at = (size_t)(hash ^ (hash >> 32));; at++) {
        Entry *entry = &table.entries[at & (table.capacity - 1)];
        if (!entry->text || (entry->hash == hash && entry->length == length && !memcmp(entry->text, text, length)))
            return entry;
    }
}

static void grow(void)
{
    const Entry *old = table.entries;
    const size_t old_capacity = table.capacity;
    table.capacity = old_capacity ? 2 * old_capacity : 4096;
    table.entries = ARENA_ARRAY(&table.arena, Entry, table.capacity);
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].text)
            *find_entry(old[i].text, old[i].length, old[i].hash) = old[i];
}

Name name_intern(const char *text, size_t length)
{
    if (2 * table.count >= table.capacity)
        grow();
    const uint64_t hash = hash_bytes(text, length);
    Entry *entry = find_entry(text, length, hash);
    if (!entry->text) {
        *entry = (Entry){arena_string(&table.arena, text, length), length, hash};
        table.count++;
    }
    return entry->text;
}

Name name_of(const char *text)
{
    return name_intern(text, strlen(text));
}
