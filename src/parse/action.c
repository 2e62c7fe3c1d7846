// Executable statements that hold no others: Fortran 2018, clauses 9 to 12.
#include "parse/parser.h"

#include <string.h>

void parse_nothing(Parser *parser, Stmt *stmt)
{
    (void)parser;
    (void)stmt;
}

void parse_format(Parser *parser, Stmt *stmt)
{
    parser->at = parser->source->clean + stmt->span.end;
}

void parse_assignment(Parser *parser, Stmt *stmt)
{
    stmt->target = parse_designator(parser);
    if (accept(parser, "=>"))
        stmt->kind = STMT_POINTER_ASSIGN;
    else
        expect(parser, "=");
    stmt->value = parse_expr(parser);
}

void parse_call(Parser *parser, Stmt *stmt)
{
    stmt->target = parse_designator(parser);
    if (accept_cuda(parser, "<<<")) {
        parse_list(parser, parse_argument);
        expect(parser, ">>>");
        if (*parser->at)
            stmt->items = parse_arguments(parser, "(", ")");
    }
    if (stmt->target->kind == EXPR_APPLY) {
        stmt->items = stmt->target->items;
        stmt->target = stmt->target->left;
    }
}

void parse_allocation(Parser *parser, Stmt *stmt)
{
    expect(parser, "(");
    if (stmt->kind == STMT_ALLOCATE)
        stmt->type = accept_type_prefix(parser);
    do {
        if (at_keyword_argument(parser))
            VEC_PUSH(parser->arena, &stmt->controls, parse_argument(parser));
        else
            VEC_PUSH(parser->arena, &stmt->items, parse_designator(parser));
    } while (accept_char(parser, ','));
    expect(parser, ")");
}

void parse_loop_exit(Parser *parser, Stmt *stmt)
{
    stmt->name = accept_name(parser);
}

void parse_labels(Parser *parser, Stmt *stmt)
{
    do
        VEC_PUSH(parser->arena, &stmt->labels, expect_label(parser));
    while (accept_char(parser, ','));
}

void parse_goto(Parser *parser, Stmt *stmt)
{
    if (is_digit(*parser->at)) {
        VEC_PUSH(parser->arena, &stmt->labels, expect_label(parser));
        return;
    }
    stmt->kind = *parser->at == '(' ? STMT_COMPUTED_GOTO : STMT_ASSIGNED_GOTO;
    if (stmt->kind == STMT_ASSIGNED_GOTO) {
        stmt->value = parse_name_expr(parser);
        if (!accept_char(parser, ',') && !*parser->at)
            return;
    }
    expect(parser, "(");
    parse_labels(parser, stmt);
    expect(parser, ")");
    if (stmt->kind == STMT_COMPUTED_GOTO) {
        accept_char(parser, ',');
        stmt->value = parse_expr(parser);
    }
}

void parse_assign_label(Parser *parser, Stmt *stmt)
{
    VEC_PUSH(parser->arena, &stmt->labels, expect_label(parser));
    expect(parser, "to");
    stmt->target = parse_name_expr(parser);
}

void parse_optional_value(Parser *parser, Stmt *stmt)
{
    if (*parser->at && *parser->at != ',')
        stmt->value = parse_expr(parser);
}

void parse_stop(Parser *parser, Stmt *stmt)
{
    parse_optional_value(parser, stmt);
    if (accept_char(parser, ','))
        stmt->controls = parse_list(parser, parse_argument);
}

static void add_control(Parser *parser, Stmt *stmt, const char *keyword)
{
    Expr *control = parse_argument(parser);
    control->keyword = name_of(keyword);
    VEC_PUSH(parser->arena, &stmt->controls, control);
}

static void parse_control_list(Parser *parser, Stmt *stmt)
{
    static const char *const positions[] = {"unit", "fmt"};
    expect(parser, "(");
    do {
        if (at_keyword_argument(parser))
            VEC_PUSH(parser->arena, &stmt->controls, parse_argument(parser));
        else if (stmt->controls.count < COUNT_OF(positions))
            add_control(parser, stmt, positions[stmt->controls.count]);
        else
            fail_expected(parser, "a specifier with its keyword");
    } while (accept_char(parser, ','));
    expect(parser, ")");
}

void parse_io(Parser *parser, Stmt *stmt)
{
    const bool is_print = !strcmp(stmt->name, "print");
    if (*parser->at == '(' && !is_print) {
        parse_control_list(parser, stmt);
        accept_char(parser, ',');
    } else if (!strcmp(stmt->name, "write")) {
        fail_expected(parser, "'('");
    } else {
        add_control(parser, stmt, is_print || !strcmp(stmt->name, "read") ? "fmt" : "unit");
        if (*parser->at)
            expect(parser, ",");
    }
    if (*parser->at)
        stmt->items = parse_list(parser, parse_expr);
}

void parse_image_control(Parser *parser, Stmt *stmt)
{
    if (*parser->at == '(')
        stmt->controls = parse_arguments(parser, "(", ")");
}
