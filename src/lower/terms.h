// lower/terms.h: searching and comparing terms.
#pragma once
#include "resolve/term.h"

// Calls `visit` on the term and all inside it, subscripts and the bodies of statement functions included, until that
// returns true. Returns whether it did. The term may be NULL.
typedef bool TermTest(const Term *term, void *context);
bool term_any(const Term *term, TermTest *visit, void *context);
// The same for all that stands in the subscripts and substrings of a designator.
bool term_any_subscript(const Term *designator, TermTest *visit, void *context);
// Whether the two are written alike, and so have the same value. Either may be NULL.
bool term_same(const Term *a, const Term *b);
bool ref_same(const Ref *a, const Ref *b);
