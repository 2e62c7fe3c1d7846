// resolve/sexp.h: private to this folder. The S-expressions in which gfortran writes module files.
// Whatever is malformed, or not of the kind that is asked for, fails as a damaged file.
#pragma once
#include "resolve/state.h"

typedef struct SexpText {
    Resolver *resolver;
    const char *path;
    const char *bytes; // ends in a NUL
} SexpText;

typedef enum SexpKind { SEXP_LIST, SEXP_WORD, SEXP_STRING, SEXP_INTEGER } SexpKind;

struct Sexp {
    SexpKind kind;
    size_t count; // of a list's items
    union {
        const Sexp *items;
        Name text;
        int64_t integer;
    };
};

_Noreturn void sexp_fail(const SexpText *text);

// These move `*at` past what they take.
Sexp sexp_read(const SexpText *text, const char **at);
void sexp_skip_list(const SexpText *text, const char **at);
bool sexp_take(const char **at, char parenthesis);

// Total: past the end of a list, or in what is no list, there are empty lists.
const Sexp *sexp_at(const Sexp *list, size_t index);
bool sexp_is(const Sexp *word, const char *spelling);
bool sexp_has(const Sexp *list, const char *word);
int64_t sexp_integer(const SexpText *text, const Sexp *integer);
Name sexp_string(const SexpText *text, const Sexp *string);
