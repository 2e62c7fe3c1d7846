// Finds and indexes a module file. After its first line come these lists:
//
//   intrinsic operators   for each, the numbers of its specifics
//   defined operators     (name module number...)
//   generic names         (name module number...); a derived type is a member of the generic of its name
//   common blocks         (name first-member flags is-bind-c label)
//   equivalences          (name variable name variable ...)
//   OpenMP reductions
//   symbols               number name module label namespace (record), ...
//   exports               name is-ambiguous number, ...; a derived type's name starts with a capital
#include "resolve/modfile.h"

#include "base/file.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { MAX_MODULE_BYTES = 1 << 30, OLDEST_VERSION = 15, NEWEST_VERSION = 16, DEFINED_OPERATOR_NUMBER = 25 };

typedef struct Entry {
    Name name, module, label;
    const char *text;
    const Sexp *record;
    Symbol *symbol;
} Entry;

// Keys a map by a symbol's number.
static const void *number_key(ModFile *file, const Sexp *number)
{
    const int64_t value = sexp_integer(&file->text, number);
    if (value <= 0)
        sexp_fail(&file->text);
    return (const void *)(uintptr_t)value;
}

static Entry *entry_of(ModFile *file, const Sexp *number)
{
    Entry *entry = map_get(&file->entries, number_key(file, number));
    if (!entry)
        sexp_fail(&file->text);
    return entry;
}

static const Sexp *read_next(ModFile *file, const char **at)
{
    const Sexp next = sexp_read(&file->text, at);
    return arena_copy(file->resolver->arena, &next, sizeof(next));
}

const Sexp *modfile_record(ModFile *file, const Sexp *number)
{
    Entry *entry = entry_of(file, number);
    const char *at = entry->text;
    if (!entry->record)
        entry->record = read_next(file, &at);
    return entry->record;
}

static Name with_initial(ModFile *file, Name name, int (*change)(int))
{
    return *name ? name_of(arena_format(file->resolver->arena, "%c%s", change((unsigned char)*name), name + 1)) : name;
}

static Symbol *make_symbol(ModFile *file, const Entry *entry, const Sexp *number)
{
    Resolver *resolver = file->resolver;
    const Sexp *record = entry->record;
    const bool is_type = sexp_is(sexp_at(sexp_at(record, 0), 0), "DERIVED");
    if (is_type && !*entry->name)
        sexp_fail(&file->text);
    Symbol *symbol = symbol_new(resolver, with_initial(file, entry->name, tolower),
                                is_type ? SYMBOL_TYPE : SYMBOL_VARIABLE, (Location){0});
    SymbolSource *source = symbol->source;
    if (*entry->module) {
        symbol->module = name_intern(entry->module, strcspn(entry->module, "."));
        source->linker_owner = entry->module;
    }
    if (is_type) {
        symbol->type = type_of_derived(derived_new(resolver, symbol->name, entry->module, modfile_define_derived));
        symbol->type.derived->source->file = file;
        symbol->type.derived->source->record = record;
        return symbol;
    }
    symbol->is_equivalenced = map_get(&file->equivalenced, number_key(file, number)) != NULL;
    source->complete = modfile_complete_symbol;
    source->file = file;
    source->record = record;
    source->label = *entry->label ? entry->label : NULL;
    source->storage = &file->storage;
    return symbol;
}

// A module's entity may be described by many files, and is one symbol all the same.
static Symbol *shared_symbol(ModFile *file, const Entry *entry, const Sexp *number)
{
    Resolver *resolver = file->resolver;
    const Name key = name_of(arena_format(resolver->arena, "%s %s", entry->module, entry->name));
    Symbol *symbol = builtin_symbol(resolver, entry->module, with_initial(file, entry->name, tolower));
    if (!symbol)
        symbol = map_get(&resolver->shared_symbols, key);
    if (!symbol) {
        symbol = make_symbol(file, entry, number);
        map_put(resolver->arena, &resolver->shared_symbols, key, symbol);
    }
    return symbol;
}

// gfortran exports an intrinsic that only a `declare reduction` names as a procedure of which nothing is known.
static bool is_unmarked_intrinsic(ModFile *file, const Entry *entry, const Sexp *attributes)
{
    return sexp_is(sexp_at(attributes, 0), "PROCEDURE") && sexp_is(sexp_at(attributes, 2), "UNKNOWN-PROC") &&
           sexp_is(sexp_at(attributes, 3), "UNKNOWN") && !sexp_has(attributes, "EXTERNAL") &&
           !sexp_has(attributes, "GENERIC") && !sexp_has(attributes, "DUMMY") &&
           intrinsic_exists(file->resolver, entry->name, sexp_has(attributes, "SUBROUTINE"));
}

Symbol *modfile_required_symbol(ModFile *file, const Sexp *number)
{
    Entry *entry = entry_of(file, number);
    if (entry->symbol)
        return entry->symbol;
    const Sexp *attributes = sexp_at(modfile_record(file, number), 0);
    if (!strcmp(entry->module, "(intrinsic)") || sexp_has(attributes, "INTRINSIC") ||
        is_unmarked_intrinsic(file, entry, attributes))
        entry->symbol = builtin_intrinsic(file->resolver, entry->name);
    else if (*entry->module && !sexp_has(attributes, "DUMMY") && !sexp_has(attributes, "RESULT"))
        entry->symbol = shared_symbol(file, entry, number);
    else
        entry->symbol = make_symbol(file, entry, number);
    return entry->symbol;
}

Symbol *modfile_symbol(ModFile *file, const Sexp *number)
{
    return sexp_integer(&file->text, number) ? modfile_required_symbol(file, number) : NULL;
}

Name modfile_operator_name(int64_t number)
{
    static const char *const names[] = {
        "operator(+)",     "operator(-)",
        "operator(+)",     "operator(-)",
        "operator(*)",     "operator(/)",
        "operator(**)",    "operator(//)",
        "operator(.and.)", "operator(.or.)",
        "operator(.eqv.)", "operator(.neqv.)",
        "operator(==)",    "operator(/=)",
        "operator(>)",     "operator(>=)",
        "operator(<)",     "operator(<=)",
        "operator(==)",    "operator(/=)",
        "operator(>)",     "operator(>=)",
        "operator(<)",     "operator(<=)",
        "operator(.not.)", [DEFINED_OPERATOR_NUMBER + 1] = "assignment(=)",
    };
    return number >= 0 && number < (int64_t)COUNT_OF(names) && names[number] ? name_of(names[number]) : NULL;
}

Name modfile_defined_operator_name(ModFile *file, const Sexp *name)
{
    return name_of(arena_format(file->resolver->arena, "operator(.%s.)", sexp_string(&file->text, name)));
}

typedef VEC(const Sexp *) NumberVec;

static void add_generic(ModFile *file, Name name, const Sexp *list, size_t first)
{
    Arena *arena = file->resolver->arena;
    NumberVec *numbers = name ? map_get(&file->generics, name) : NULL;
    if (name && !numbers) {
        numbers = ARENA_NEW(arena, NumberVec);
        map_put(arena, &file->generics, name, numbers);
    }
    for (size_t i = first; numbers && i < list->count; i++)
        VEC_PUSH(arena, numbers, &list->items[i]);
}

static void read_generics(ModFile *file, const char **at)
{
    const Sexp *operators = read_next(file, at), *defined = read_next(file, at), *named = read_next(file, at);
    for (size_t i = 0; i < operators->count; i++)
        add_generic(file, modfile_operator_name((int64_t)i + (i >= DEFINED_OPERATOR_NUMBER)), &operators->items[i], 0);
    for (size_t i = 0; i < defined->count; i++)
        add_generic(file, modfile_defined_operator_name(file, sexp_at(&defined->items[i], 0)), &defined->items[i], 2);
    for (size_t i = 0; i < named->count; i++)
        add_generic(file, sexp_string(&file->text, sexp_at(&named->items[i], 0)), &named->items[i], 2);
}

static void index_symbols(ModFile *file, const char **at)
{
    const SexpText *text = &file->text;
    if (!sexp_take(at, '('))
        sexp_fail(text);
    while (!sexp_take(at, ')')) {
        Sexp head[5];
        for (size_t i = 0; i < COUNT_OF(head); i++)
            head[i] = sexp_read(text, at);
        Entry *entry = ARENA_NEW(file->resolver->arena, Entry);
        *entry =
            (Entry){sexp_string(text, &head[1]), sexp_string(text, &head[2]), sexp_string(text, &head[3]), .text = *at};
        map_put(file->resolver->arena, &file->entries, number_key(file, &head[0]), entry);
        sexp_skip_list(text, at);
    }
}

static void read_storage(Storage *storage)
{
    ModFile *file = storage->origin;
    Arena *arena = file->resolver->arena;
    for (size_t i = 0; i < file->commons->count; i++) {
        const Sexp *item = &file->commons->items[i];
        const Name name = sexp_string(&file->text, sexp_at(item, 0)),
                   label = sexp_string(&file->text, sexp_at(item, 4));
        Common common = {.name = strcmp(name, "__BLNK__") ? name : name_of(""), .label = *label ? label : NULL};
        for (const Sexp *number = sexp_at(item, 1); sexp_integer(&file->text, number);
             number = modfile_next_in_common(modfile_record(file, number))) {
            if (common.members.count > file->entries.count)
                sexp_fail(&file->text);
            VEC_PUSH(arena, &common.members, modfile_required_symbol(file, number));
        }
        VEC_PUSH(arena, &storage->commons, common);
    }
    for (size_t i = 0; i < file->equivalences->count; i++) {
        const Sexp *item = &file->equivalences->items[i];
        Equivalence equivalence = {.linker_name =
                                       name_of(arena_format(arena, "%s_", sexp_string(&file->text, sexp_at(item, 0))))};
        for (size_t k = 1; k < item->count; k += 2)
            VEC_PUSH(arena, &equivalence.objects, modfile_required_term(file, &item->items[k]));
        VEC_PUSH(arena, &storage->equivalences, equivalence);
    }
}

// A gzip file ends in the size of its contents. Reading them straight into their place spares a copy and its pages.
static size_t likely_size(const char *path)
{
    enum { LEAST = 1 << 12, MOST = 1 << 26 };
    unsigned char end[4] = {0};
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return LEAST;
    const bool is_read = !fseek(stream, -(long)sizeof end, SEEK_END) && fread(end, sizeof end, 1, stream);
    fclose(stream);
    const size_t size = end[0] | end[1] << 8 | end[2] << 16 | (size_t)end[3] << 24;
    return is_read && size > LEAST && size < MOST ? size : LEAST;
}

static char *read_compressed(Arena *arena, const char *path)
{
    gzFile stream = gzopen(path, "rb");
    if (!stream)
        return NULL;
    size_t room = likely_size(path) + 1, length = 0;
    char *bytes = arena_alloc(arena, room);
    int added;
    while ((added = gzread(stream, bytes + length, (unsigned)(room - length))) > 0) {
        length += (size_t)added;
        if (length >= MAX_MODULE_BYTES)
            break;
        if (length == room)
            bytes = memcpy(arena_alloc(arena, room *= 2), bytes, length);
    }
    return gzclose(stream) == Z_OK && !added ? bytes : NULL;
}

static const char *skip_heading(ModFile *file)
{
    static const char heading[] = "GFORTRAN module version '";
    const char *bytes = file->text.bytes;
    if (strncmp(bytes, heading, strlen(heading)) || !strchr(bytes, '\n'))
        resolve_fail(file->resolver, (Location){0}, "'%s' is not a module file of gfortran", file->text.path);
    const long version = strtol(bytes + strlen(heading), NULL, 10);
    if (version < OLDEST_VERSION || version > NEWEST_VERSION)
        resolve_fail(file->resolver, (Location){0},
                     "the module file '%s' has version %ld, and only %d to %d can be read", file->text.path, version,
                     OLDEST_VERSION, NEWEST_VERSION);
    return strchr(bytes, '\n');
}

static void read_file(void *context)
{
    ModFile *file = context;
    Arena *arena = file->resolver->arena;
    file->text.bytes = read_compressed(arena, file->text.path);
    if (!file->text.bytes)
        sexp_fail(&file->text);
    const char *at = skip_heading(file);
    read_generics(file, &at);
    file->commons = read_next(file, &at);
    file->equivalences = read_next(file, &at);
    sexp_skip_list(&file->text, &at);
    index_symbols(file, &at);
    const Sexp *exports = read_next(file, &at);
    for (size_t i = 0; i < exports->count; i += 3)
        map_put(arena, &file->exports, sexp_string(&file->text, &exports->items[i]), sexp_at(exports, i + 2));
    for (size_t i = 0; i < file->equivalences->count; i++)
        for (size_t k = 1; k < file->equivalences->items[i].count; k += 2)
            map_put(arena, &file->equivalenced, number_key(file, sexp_at(sexp_at(&file->equivalences->items[i], k), 3)),
                    file);
}

static const char *find_file(Resolver *resolver, Name file_name, Location where)
{
    VEC_EACH (folder, &resolver->options.module_paths) {
        const char *path = path_join(resolver->arena, *folder, file_name);
        if (file_is_regular(path))
            return path;
    }
    resolve_fail(resolver, where, "cannot find the module file '%s'", file_name);
}

ModFile *modfile_load(Resolver *resolver, Name file_name, Location where)
{
    ModFile *file = map_get(&resolver->module_files, file_name);
    if (!file) {
        file = ARENA_NEW(resolver->arena, ModFile);
        file->resolver = resolver;
        file->text = (SexpText){.resolver = resolver, .path = find_file(resolver, file_name, where)};
        file->storage = (Storage){.resolver = resolver, .read = read_storage, .origin = file};
        map_put(resolver->arena, &resolver->module_files, file_name, file);
    }
    once_run(resolver, &file->reading, file_name, where, read_file, file);
    return file;
}

Meaning modfile_meaning(ModFile *file, Name name)
{
    Meaning meaning = {0};
    const NumberVec *members = map_get(&file->generics, name);
    const Sexp *number = map_get(&file->exports, name);
    const Sexp *attributes = number ? sexp_at(modfile_record(file, number), 0) : NULL;
    bool is_entity = number && !sexp_has(attributes, "GENERIC") && !sexp_is(sexp_at(attributes, 0), "MODULE");
    for (size_t i = 0; members && i < members->count; i++) {
        Symbol *member = modfile_required_symbol(file, members->items[i]);
        if (member->kind == SYMBOL_TYPE)
            meaning.symbol = member;
        else
            VEC_PUSH(file->resolver->arena, &meaning.specifics, member);
        is_entity |= number && entry_of(file, number) == entry_of(file, members->items[i]);
    }
    if (number && !is_entity) {
        number = map_get(&file->exports, with_initial(file, name, toupper));
        is_entity = number != NULL;
    }
    if (is_entity && !meaning.symbol)
        meaning.symbol = modfile_required_symbol(file, number);
    return meaning;
}
