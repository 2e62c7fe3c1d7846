#include "resolve/sexp.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

void sexp_fail(const SexpText *text)
{
    resolve_fail(text->resolver, (Location){0}, "the module file '%s' is damaged", text->path);
}

bool sexp_take(const char **at, char parenthesis)
{
    while (**at == ' ' || **at == '\n' || **at == '\r')
        ++*at;
    if (**at != parenthesis)
        return false;
    ++*at;
    return true;
}

// `at` follows the opening quote; so does the result the closing one. A doubled quote reads as two strings.
static const char *string_end(const SexpText *text, const char *at)
{
    at = strchr(at, '\'');
    if (!at)
        sexp_fail(text);
    return at + 1;
}

static Name read_string(const SexpText *text, const char **at)
{
    const char *begin = *at, *end = string_end(text, begin);
    const char *first_end = end;
    while (*end == '\'')
        end = string_end(text, end + 1);
    *at = end;
    if (end == first_end)
        return name_intern(begin, (size_t)(end - 1 - begin));
    char *plain = arena_alloc(text->resolver->arena, (size_t)(end - begin)), *next = plain;
    for (; begin < end - 1; begin += *begin == '\'' ? 2 : 1)
        *next++ = *begin;
    return name_of(plain);
}

static Sexp read_list(const SexpText *text, const char **at)
{
    VEC(Sexp) items = {0};
    resolver_descend(text->resolver, (Location){0});
    while (!sexp_take(at, ')'))
        VEC_PUSH(text->resolver->arena, &items, sexp_read(text, at));
    resolver_ascend(text->resolver);
    return (Sexp){.kind = SEXP_LIST, .count = items.count, .items = items.items};
}

Sexp sexp_read(const SexpText *text, const char **at)
{
    if (sexp_take(at, '('))
        return read_list(text, at);
    if (sexp_take(at, '\''))
        return (Sexp){.kind = SEXP_STRING, .text = read_string(text, at)};
    const char *begin = *at;
    while (isalnum((unsigned char)**at) || **at == '_' || **at == '-')
        ++*at;
    if (*at == begin)
        sexp_fail(text);
    if (isalpha((unsigned char)*begin))
        return (Sexp){.kind = SEXP_WORD, .text = name_intern(begin, (size_t)(*at - begin))};
    return (Sexp){.kind = SEXP_INTEGER, .integer = strtoll(begin, NULL, 10)};
}

// Most of a file is skipped, and which character comes next cannot be predicted, so the loop does not branch on it.
void sexp_skip_list(const SexpText *text, const char **at)
{
    static const int nesting[UCHAR_MAX + 1] = {['('] = 1, [')'] = -1};
    if (!sexp_take(at, '('))
        sexp_fail(text);
    const unsigned char *next = (const unsigned char *)*at;
    int outside_string = -1; // a mask
    for (int depth = 1; depth; next++) {
        if (!*next)
            sexp_fail(text);
        outside_string ^= -(*next == '\'');
        depth += nesting[*next] & outside_string;
    }
    *at = (const char *)next;
}

const Sexp *sexp_at(const Sexp *list, size_t index)
{
    static const Sexp empty = {.kind = SEXP_LIST};
    return index < list->count ? &list->items[index] : &empty;
}

bool sexp_is(const Sexp *word, const char *spelling)
{
    return word->kind == SEXP_WORD && !strcmp(word->text, spelling);
}

bool sexp_has(const Sexp *list, const char *word)
{
    for (size_t i = 0; i < list->count; i++)
        if (sexp_is(&list->items[i], word))
            return true;
    return false;
}

int64_t sexp_integer(const SexpText *text, const Sexp *integer)
{
    if (integer->kind != SEXP_INTEGER)
        sexp_fail(text);
    return integer->integer;
}

Name sexp_string(const SexpText *text, const Sexp *string)
{
    if (string->kind != SEXP_STRING)
        sexp_fail(text);
    return string->text;
}
