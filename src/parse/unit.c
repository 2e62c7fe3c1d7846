// The statements that open program units and procedures: Fortran 2018, clause 14 and 15.6.2.
#include "parse/parser.h"

static const struct {
    const char *spelling;
    Prefix prefix;
} prefix_rows[] = {
    {"pure", PREFIX_PURE},
    {"impure", PREFIX_IMPURE},
    {"elemental", PREFIX_ELEMENTAL},
    {"recursive", PREFIX_RECURSIVE},
    {"non_recursive", PREFIX_NON_RECURSIVE},
    {"module", PREFIX_MODULE},
};

static Unit *innermost_unit(const Parser *parser)
{
    for (int i = parser->depth - 1; i >= 0; i--)
        if (parser->frames[i].unit)
            return parser->frames[i].unit;
    return NULL;
}

static Unit *new_unit(Parser *parser, UnitKind kind)
{
    Unit *unit = ARENA_NEW(parser->arena, Unit);
    unit->kind = kind;
    unit->begin = statement_mark(parser);
    unit->host = innermost_unit(parser);
    return unit;
}

static Unit *open_unit(Parser *parser, UnitKind kind)
{
    Unit *unit = new_unit(parser, kind);
    unit->is_interface = top_frame_is(parser, STMT_INTERFACE);
    UnitVec *siblings = unit->is_interface ? &top_frame(parser)->stmt->declaration->units
                        : unit->host       ? &unit->host->contains
                                           : &parser->tree->units;
    VEC_PUSH(parser->arena, siblings, unit);
    push_frame(parser, (Frame){.unit = unit});
    return unit;
}

void open_main_program(Parser *parser)
{
    Mark *begin = &open_unit(parser, UNIT_PROGRAM)->begin;
    begin->span.end = begin->span.begin;
    begin->label = 0;
}

// What follows the prefix at `at`, which is added to `prefixes`; or NULL.
static const char *match_prefix(const Parser *parser, const char *at, unsigned *prefixes)
{
    const char *cuda_prefix = match(parser, at, "attributes");
    if (cuda_prefix && *cuda_prefix == '(')
        return skip_group(parser, cuda_prefix);
    for (size_t i = 0; i < COUNT_OF(prefix_rows); i++) {
        const char *after = match(parser, at, prefix_rows[i].spelling);
        if (after && (prefix_rows[i].prefix != PREFIX_MODULE || parser->depth)) {
            *prefixes |= prefix_rows[i].prefix;
            return after;
        }
    }
    return NULL;
}

// Looks past the prefixes for `subroutine` or `function`. In fixed form, `real function a(10)` declares an array.
static bool at_procedure(const Parser *parser, UnitKind *kind)
{
    const char *at = parser->at;
    unsigned prefixes = 0;
    bool has_type = false;
    for (const char *after = at; after;) {
        at = after;
        after = match_prefix(parser, at, &prefixes);
        if (!after && !has_type)
            has_type = (after = skip_type_spec(parser, at)) != NULL;
    }
    const char *name = match(parser, at, "function");
    *kind = name ? UNIT_FUNCTION : UNIT_SUBROUTINE;
    if (!name)
        return !has_type && match(parser, at, "subroutine");
    if (!has_type || parser->depth)
        return true;
    const char *dummies = skip_blanks(skip_name(name));
    return is_letter(*name) && (*dummies == '*' || (*dummies == '(' && !is_digit(*skip_blanks(dummies + 1))));
}

static void parse_dummies_and_suffixes(Parser *parser, Unit *unit)
{
    if (accept_char(parser, '(') && !accept_char(parser, ')')) {
        do
            VEC_PUSH(parser->arena, &unit->dummies, accept_char(parser, '*') ? name_of("*") : expect_name(parser));
        while (accept_char(parser, ','));
        expect(parser, ")");
    }
    for (;;) {
        if (accept(parser, "bind")) {
            unit->is_bind_c = true;
            unit->binding_label = parse_binding_label(parser);
        } else if (accept(parser, "result (")) {
            unit->result = expect_name(parser);
            expect(parser, ")");
        } else {
            return;
        }
    }
}

static void parse_procedure_heading(Parser *parser, Unit *unit)
{
    while (!accept(parser, unit->kind == UNIT_FUNCTION ? "function" : "subroutine")) {
        const char *after = match_prefix(parser, parser->at, &unit->prefixes);
        if (after) {
            accept_cuda(parser, "attributes");
            parser->at = after;
        } else if (!(unit->type = accept_type_spec(parser))) {
            fail_expected(parser, "'function'");
        }
    }
    unit->name = expect_name(parser);
    if (unit->type && *parser->at == '*') // real function f*8(x)
        parse_star_selector(parser, unit->type);
    parse_dummies_and_suffixes(parser, unit);
}

void parse_entry(Parser *parser, Stmt *stmt)
{
    const Unit *procedure = innermost_unit(parser);
    stmt->entry = new_unit(parser, procedure->kind);
    stmt->name = stmt->entry->name = expect_name(parser);
    parse_dummies_and_suffixes(parser, stmt->entry);
}

static bool accept_outer_unit(Parser *parser)
{
    Unit *unit;
    if (accept(parser, "program")) {
        unit = open_unit(parser, UNIT_PROGRAM);
    } else if (accept(parser, "module")) {
        unit = open_unit(parser, UNIT_MODULE);
    } else if (accept(parser, "submodule (")) {
        unit = open_unit(parser, UNIT_SUBMODULE);
        unit->ancestor = expect_name(parser);
        unit->parent = accept_char(parser, ':') ? expect_name(parser) : NULL;
        expect(parser, ")");
    } else if (accept(parser, "block data")) {
        unit = open_unit(parser, UNIT_BLOCK_DATA);
    } else {
        return false;
    }
    unit->name = unit->kind == UNIT_BLOCK_DATA ? accept_name(parser) : expect_name(parser);
    return true;
}

bool accept_unit(Parser *parser)
{
    const Frame *frame = top_frame(parser);
    const bool after_contains = frame && frame->unit && frame->after_contains;
    if (frame && !after_contains && !top_frame_is(parser, STMT_INTERFACE))
        return false;
    UnitKind kind;
    if (after_contains && accept(parser, "module procedure")) {
        Unit *unit = open_unit(parser, UNIT_MODULE_PROCEDURE);
        unit->name = expect_name(parser);
    } else if (at_procedure(parser, &kind)) {
        parse_procedure_heading(parser, open_unit(parser, kind));
    } else {
        return !frame && accept_outer_unit(parser);
    }
    return true;
}
