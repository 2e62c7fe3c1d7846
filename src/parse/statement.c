// Telling the kinds of statement apart.
#include "parse/parser.h"

#include <string.h>

typedef struct StatementRow {
    const char *keyword;
    StmtKind kind;
    StatementRule *rule;
    const char *name; // for Stmt.name
} StatementRow;

// In fixed form a keyword may run into what follows it, so of two that start alike the longer comes first.
static const StatementRow statement_rows[] = {
    {"call", STMT_CALL, parse_call, NULL},
    {"if", STMT_IF, parse_if, NULL},
    {"do", STMT_DO, parse_do, NULL},
    {"use", STMT_USE, parse_use, NULL},
    {"allocate", STMT_ALLOCATE, parse_allocation, NULL},
    {"deallocate", STMT_DEALLOCATE, parse_allocation, NULL},
    {"nullify", STMT_NULLIFY, parse_allocation, NULL},
    {"return", STMT_RETURN, parse_optional_value, NULL},
    {"continue", STMT_CONTINUE, parse_nothing, NULL},
    {"cycle", STMT_CYCLE, parse_loop_exit, NULL},
    {"exit", STMT_EXIT, parse_loop_exit, NULL},
    {"go to", STMT_GOTO, parse_goto, NULL},
    {"assign", STMT_ASSIGN_LABEL, parse_assign_label, NULL},
    {"stop", STMT_STOP, parse_stop, NULL},
    {"error stop", STMT_ERROR_STOP, parse_stop, NULL},
    {"pause", STMT_PAUSE, parse_optional_value, NULL},
    {"where", STMT_WHERE, parse_where, NULL},
    {"forall", STMT_FORALL, parse_forall, NULL},
    {"select case", STMT_SELECT_CASE, parse_select, NULL},
    {"select type", STMT_SELECT_TYPE, parse_select, NULL},
    {"select rank", STMT_SELECT_RANK, parse_select, NULL},
    {"block", STMT_BLOCK, open_stmt, NULL},
    {"associate", STMT_ASSOCIATE, parse_associate, NULL},
    {"critical", STMT_CRITICAL, parse_image_construct, NULL},
    {"change team", STMT_CHANGE_TEAM, parse_image_construct, NULL},

    {"write", STMT_IO, parse_io, "write"},
    {"print", STMT_IO, parse_io, "print"},
    {"read", STMT_IO, parse_io, "read"},
    {"open", STMT_IO, parse_io, "open"},
    {"close", STMT_IO, parse_io, "close"},
    {"inquire", STMT_IO, parse_io, "inquire"},
    {"rewind", STMT_IO, parse_io, "rewind"},
    {"backspace", STMT_IO, parse_io, "backspace"},
    {"end file", STMT_IO, parse_io, "endfile"},
    {"flush", STMT_IO, parse_io, "flush"},
    {"wait", STMT_IO, parse_io, "wait"},
    {"format (", STMT_FORMAT, parse_format, NULL},

    {"sync all", STMT_IMAGE_CONTROL, parse_image_control, "sync all"},
    {"sync images", STMT_IMAGE_CONTROL, parse_image_control, "sync images"},
    {"sync memory", STMT_IMAGE_CONTROL, parse_image_control, "sync memory"},
    {"sync team", STMT_IMAGE_CONTROL, parse_image_control, "sync team"},
    {"event post", STMT_IMAGE_CONTROL, parse_image_control, "event post"},
    {"event wait", STMT_IMAGE_CONTROL, parse_image_control, "event wait"},
    {"form team", STMT_IMAGE_CONTROL, parse_image_control, "form team"},
    {"fail image", STMT_IMAGE_CONTROL, parse_image_control, "fail image"},
    {"lock", STMT_IMAGE_CONTROL, parse_image_control, "lock"},
    {"unlock", STMT_IMAGE_CONTROL, parse_image_control, "unlock"},

    {"implicit none", STMT_IMPLICIT_NONE, parse_implicit_none, NULL},
    {"implicit", STMT_IMPLICIT, parse_implicit, NULL},
    {"import", STMT_IMPORT, parse_import, NULL},
    {"parameter", STMT_ATTRIBUTE, parse_parameter, NULL},
    {"attributes ( device )", STMT_ATTRIBUTE, parse_device_attribute, NULL},
    {"common", STMT_COMMON, parse_named_groups, NULL},
    {"namelist", STMT_NAMELIST, parse_named_groups, NULL},
    {"equivalence", STMT_EQUIVALENCE, parse_equivalence, NULL},
    {"data", STMT_DATA, parse_data, NULL},
    {"entry", STMT_ENTRY, parse_entry, NULL},
    {"type", STMT_TYPE, parse_type_definition, NULL},
    {"procedure", STMT_DECLARE, parse_procedure, NULL},
    {"generic", STMT_GENERIC, parse_generic, NULL},
    {"final", STMT_FINAL, parse_final, NULL},
    {"interface", STMT_INTERFACE, parse_interface, NULL},
    {"abstract interface", STMT_INTERFACE, parse_abstract_interface, NULL},
    {"enum", STMT_ENUM, parse_enum, NULL},
    {"structure", STMT_TYPE, parse_structure, NULL},
    {"record /", STMT_DECLARE, parse_record, NULL},
    {"union", STMT_UNION, open_stmt, "union"},
    {"map", STMT_UNION, open_stmt, "map"},
};

static const StatementRow assignment_row = {"", STMT_ASSIGN, parse_assignment, NULL};
static const StatementRow declaration_row = {"", STMT_DECLARE, parse_type_declaration, NULL};
static const StatementRow attribute_row = {"", STMT_ATTRIBUTE, parse_attribute_statement, NULL};
static const StatementRow dec_print_row = {"type", STMT_IO, parse_io, "print"};

static bool is_specification(StmtKind kind)
{
    return kind <= STMT_STATEMENT_FUNCTION;
}

static Part part_of(StmtKind kind)
{
    if (kind == STMT_DATA || kind == STMT_FORMAT || kind == STMT_ENTRY || kind == STMT_NAMELIST)
        return PART_EITHER;
    return is_specification(kind) ? PART_SPECIFICATION : PART_EXECUTION;
}

Stmt *new_stmt(Parser *parser, StmtKind kind, const char *begin)
{
    Stmt *stmt = ARENA_NEW(parser->arena, Stmt);
    stmt->kind = kind;
    stmt->span = (Span){(uint32_t)(begin - parser->source->clean), parser->statement->span.end};
    stmt->where = location_at(parser, begin);
    if (is_specification(kind))
        stmt->declaration = ARENA_NEW(parser->arena, Declaration);
    return stmt;
}

bool at_assignment(const Parser *parser)
{
    const char *at = parser->at;
    if (!is_name_start(*at))
        return false;
    for (at = skip_blanks(skip_name(at)); *at != '=';) {
        if (*at == '(' || *at == '[')
            at = skip_group(parser, at);
        else if (*at == '%' || (*at == '.' && parser->tree->has_structures))
            at = skip_blanks(skip_name(skip_blanks(at + 1)));
        else
            return false;
    }
    // `do10i=1,5` is a loop, and `do10i=1.5` an assignment.
    return !parser->is_fixed || !skip_prefix(parser->at, "do") || !find_outside_groups(parser, at, ',');
}

static _Noreturn void fail_unknown_statement(Parser *parser)
{
    const char *word = parser->at;
    if (match(parser, word, "subroutine") || match(parser, word, "function") || match(parser, word, "module") ||
        match(parser, word, "program"))
        fail_at(parser, word, "a program unit cannot start here; an 'end' or 'contains' may be missing before it");
    if (match(parser, word, "attributes ("))
        fail_at(parser, word, "'attributes' is CUDA Fortran, which is not supported");
    if (*word == '#')
        fail_at(parser, word, "this file is not preprocessed; use -cpp, or a suffix in capitals such as .F90");
    if (!is_letter(*word))
        fail_expected(parser, "a statement");
    const char *after = skip_blanks(skip_name(word));
    if (*after == '(' && !*skip_group(parser, after))
        parse_designator(parser); // an unclosed parenthesis is the likelier fault
    Suggestion suggestion = {.word = word, .length = (size_t)(skip_name(word) - word)};
    for (size_t i = 0; i < COUNT_OF(statement_rows); i++)
        suggestion_consider(&suggestion, statement_rows[i].keyword, strlen(statement_rows[i].keyword));
    fail_at(parser, word, "this is not a Fortran statement%s", suggestion_text(parser->arena, &suggestion));
}

// Reads the keyword of a statement that is not an assignment.
static const StatementRow *accept_keyword(Parser *parser)
{
    if (skip_type_spec(parser, parser->at))
        return &declaration_row;
    const char first = to_lower(*parser->at);
    for (const StatementRow *row = statement_rows; row < statement_rows + COUNT_OF(statement_rows); row++) {
        if (row->keyword[0] != first || !accept(parser, row->keyword))
            continue;
        const char next = *parser->at;
        return row->rule == parse_type_definition && (next == '*' || is_digit(next) || is_quote(next)) ? &dec_print_row
                                                                                                       : row;
    }
    if (!at_attribute_statement(parser))
        fail_unknown_statement(parser);
    return &attribute_row;
}

Stmt *parse_action(Parser *parser)
{
    const char *begin = parser->at;
    const StatementRow *row = at_assignment(parser) ? &assignment_row : accept_keyword(parser);
    if (part_of(row->kind) != PART_EXECUTION)
        fail_at(parser, begin, "expected an executable statement");
    Stmt *stmt = new_stmt(parser, row->kind, begin);
    stmt->name = row->name ? name_of(row->name) : NULL;
    enter_parentheses(parser);
    row->rule(parser, stmt);
    return stmt;
}

static bool has_function_form(const Stmt *stmt)
{
    const Expr *target = stmt->target;
    if (stmt->kind != STMT_ASSIGN || target->kind != EXPR_APPLY || target->left->kind != EXPR_NAME)
        return false;
    VEC_EACH (item, &target->items)
        if ((*item)->kind != EXPR_NAME || (*item)->keyword)
            return false;
    return true;
}

static Name accept_construct_name(Parser *parser)
{
    const char *after = skip_blanks(skip_name(parser->at));
    if (!is_letter(*parser->at) || after[0] != ':' || after[1] == ':')
        return NULL;
    const Name name = expect_name(parser);
    accept_char(parser, ':');
    return name;
}

static void parse_listed_statement(Parser *parser, bool is_assignment)
{
    const char *begin = parser->at;
    const Name construct_name = is_assignment ? NULL : accept_construct_name(parser);
    const StatementRow *row = is_assignment ? &assignment_row : accept_keyword(parser);
    if (construct_name && row->kind < STMT_IF)
        fail_at(parser, begin, "only a construct can have a name");
    Stmt *stmt = new_stmt(parser, row->kind, begin);
    stmt->label = parser->statement->label;
    stmt->name = row->name ? name_of(row->name) : construct_name;
    if (is_assignment) {
        parse_assignment(parser, stmt);
        stmt->may_define_function = in_specification_part(parser) && has_function_form(stmt);
        add_stmt(parser, stmt, stmt->may_define_function ? PART_EITHER : PART_EXECUTION);
    } else {
        add_stmt(parser, stmt, part_of(row->kind));
        row->rule(parser, stmt);
    }
}

static bool accept_closing_statement(Parser *parser)
{
    const char *at = parser->at;
    if (*skip_blanks(skip_name(at)) == ':')
        return false;
    if (skip_prefix(at, "end") && !match(parser, at, "end file")) {
        advance_to(parser, at + strlen("end"));
        parse_end(parser);
        return true;
    }
    if (accept(parser, "contains")) {
        parse_contains(parser);
        return true;
    }
    return parser->depth && top_frame(parser)->in_body && accept_arm(parser);
}

void parse_statement(Parser *parser)
{
    const bool in_list = top_frame_is(parser, STMT_ENUM) || top_frame_is(parser, STMT_INTERFACE);
    const bool is_assignment = !in_list && at_assignment(parser);
    if (is_assignment || !accept_unit(parser)) {
        if (!parser->depth)
            open_main_program(parser);
        if (is_assignment || !accept_closing_statement(parser)) {
            if (in_list)
                parse_definition_member(parser, top_frame(parser)->stmt);
            else
                parse_listed_statement(parser, is_assignment);
        }
    }
    expect_end(parser);
}
