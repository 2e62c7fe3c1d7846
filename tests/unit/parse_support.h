// Parsing a text, for the tests of the parser.
#pragma once
#include "parse/parse.h"
#include "tests/check.h"

static Arena arena;
static char *messages; // of the last parse
static const Source *source;

static const SyntaxTree *try_parse(SourceForm form, const char *text)
{
    size_t size;
    free(messages);
    Diagnostics diagnostics = {.stream = open_memstream(&messages, &size)};
    const PrescanOptions options = {.form = form, .openmp = true, .openacc = true};
    source = prescan_text(&arena, &diagnostics, &options, "t.f90", text, strlen(text));
    const SyntaxTree *tree = source ? parse_source(&arena, &diagnostics, source) : NULL;
    fclose(diagnostics.stream);
    diag_free(&diagnostics);
    return tree;
}

// The first unit of a text that must parse.
static const Unit *parse_unit(SourceForm form, const char *text)
{
    const SyntaxTree *tree = try_parse(form, text);
    CHECK_OR_FAIL(tree, "%s", messages);
    return tree->units.items[0];
}

// The body of a main program with these statements.
static const StmtVec *parse_body(const char *statements)
{
    return &parse_unit(FORM_FREE, arena_format(&arena, "%s\nend\n", statements))->body;
}

static const char *errors_of(const char *statements)
{
    CHECK(!try_parse(FORM_FREE, arena_format(&arena, "%s\nend\n", statements)));
    return messages;
}

static const char *text_of(Span span)
{
    return source_text(&arena, source, span);
}

static const char *repeated(const char *text, int times)
{
    const size_t length = strlen(text);
    char *all = arena_alloc(&arena, length * (size_t)times + 1);
    for (int i = 0; i < times; i++)
        memcpy(all + length * (size_t)i, text, length + 1);
    return all;
}
