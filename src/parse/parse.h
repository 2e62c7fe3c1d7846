// parse/parse.h: from statements to a syntax tree.
#pragma once
#include "parse/ast.h"
#include "parse/directive.h"

enum { MAX_SYNTAX_ERRORS = 20 }; // reported for one file, before the parser gives up

// Returns NULL after reporting errors. The tree lives in `arena` and refers to `source`.
SyntaxTree *parse_source(Arena *arena, Diagnostics *diagnostics, const Source *source);
