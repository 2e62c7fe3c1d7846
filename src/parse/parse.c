#include "parse/early_exit.h"
#include "parse/parser.h"

// Returns after the last statement, or at the first error.
static void parse_remaining_statements(Parser *parser)
{
    const Source *source = parser->source;
    while (parser->next_statement < source->statements.count && !parser->stopped) {
        parser->statement = &source->statements.items[parser->next_statement++];
        parser->parentheses = 0;
        advance_to(parser, source->clean + parser->statement->span.begin);
        if (parser->statement->sentinel)
            parse_directive_statement(parser);
        else
            parse_statement(parser);
        if (parser->statement->label)
            close_labelled_loops(parser);
    }
}

static void parse_statements(Parser *parser)
{
    jmp_buf on_error;
    if (setjmp(on_error)) {
        report(parser, parser->error_where, "%s", parser->error);
        if (parser->statement->label)
            close_labelled_loops(parser);
    }
    parser->on_error = &on_error;
    parse_remaining_statements(parser);
    parser->on_error = NULL;
}

SyntaxTree *parse_source(Arena *arena, Diagnostics *diagnostics, const Source *source)
{
    SyntaxTree *tree = ARENA_NEW(arena, SyntaxTree);
    tree->source = source;
    Parser parser = {.arena = arena,
                     .diagnostics = diagnostics,
                     .source = source,
                     .tree = tree,
                     .is_fixed = source->form == FORM_FIXED};
    parse_statements(&parser);
    if (!parser.stopped)
        close_file(&parser);
    if (!parser.error_count) {
        complete_bare_reductions(&parser);
        order_loops_left_early(diagnostics, &tree->units);
    }
    return parser.error_count ? NULL : tree;
}
