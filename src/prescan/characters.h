// prescan/characters.h: classes of ASCII characters, whatever the locale.
#pragma once
#include <stdbool.h>
#include <stddef.h>

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool is_word_character(char c)
{
    return is_letter(c) || is_digit(c) || c == '_';
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\f' || c == '\r';
}

static inline bool is_quote(char c)
{
    return c == '\'' || c == '"';
}

static inline char to_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static inline const char *skip_blanks(const char *at)
{
    while (is_blank(*at))
        at++;
    return at;
}

static inline const char *skip_word(const char *at)
{
    while (is_word_character(*at))
        at++;
    return at;
}

// What follows `prefix`, which is in lower case, if the text starts with it in any case; otherwise NULL.
static inline const char *skip_prefix(const char *at, const char *prefix)
{
    for (; *prefix; at++, prefix++)
        if (to_lower(*at) != *prefix)
            return NULL;
    return at;
}
