// The statements that open executable constructs and their arms: Fortran 2018, 10.2.3, 10.2.4 and 11.1.
#include "parse/parser.h"

static Arm *add_arm(Parser *parser, Stmt *stmt)
{
    VEC_PUSH(parser->arena, &stmt->arms, (Arm){.mark = statement_mark(parser)});
    return &VEC_LAST(&stmt->arms);
}

// ---- if, where

static void parse_conditional(Parser *parser, Stmt *stmt, bool is_construct)
{
    Arm *arm = add_arm(parser, stmt);
    if (is_construct)
        open_stmt(parser, stmt);
    arm->condition = parse_parenthesised(parser);
    if (is_construct)
        return;
    arm->mark.span = span_from(parser, parser->source->clean + stmt->span.begin);
    if (stmt->kind == STMT_WHERE || !is_digit(*parser->at)) {
        VEC_PUSH(parser->arena, &arm->body, parse_action(parser));
        return;
    }
    stmt->kind = STMT_ARITHMETIC_IF;
    stmt->value = arm->condition;
    stmt->arms.items = NULL;
    stmt->arms.count = stmt->arms.capacity = 0;
    const char *labels = parser->at;
    parse_labels(parser, stmt);
    if (stmt->labels.count != 3)
        fail_at(parser, labels, "an arithmetic 'if' takes three labels");
}

// It goes by the last word, so that a construct is opened even if its condition is malformed.
static bool ends_in_then(const Parser *parser, const Stmt *stmt)
{
    const char *end = parser->source->clean + stmt->span.end;
    if (end - parser->at < 5 || !skip_prefix(end - 4, "then"))
        return false;
    const char *after = *parser->at == '(' ? skip_group(parser, parser->at) : end;
    return after == end - 4 || (after == end && !is_name_character(end[-5]));
}

void parse_if(Parser *parser, Stmt *stmt)
{
    const bool is_construct = ends_in_then(parser, stmt);
    parse_conditional(parser, stmt, is_construct);
    if (is_construct)
        expect(parser, "then");
}

static bool ends_after_group(const Parser *parser)
{
    return *parser->at == '(' && !*skip_group(parser, parser->at);
}

void parse_where(Parser *parser, Stmt *stmt)
{
    parse_conditional(parser, stmt, ends_after_group(parser));
}

// ---- Loops

static void parse_concurrent_header(Parser *parser, LoopHeader *loop)
{
    expect(parser, "(");
    loop->type = accept_type_prefix(parser);
    do {
        if (loop->controls.count && !at_keyword_argument(parser)) {
            loop->mask = parse_expr(parser);
            break;
        }
        LoopControl control = {.variable = parse_name_expr(parser)};
        expect(parser, "=");
        control.first = parse_expr(parser);
        expect(parser, ":");
        control.last = parse_expr(parser);
        control.step = accept_char(parser, ':') ? parse_expr(parser) : NULL;
        VEC_PUSH(parser->arena, &loop->controls, control);
    } while (accept_char(parser, ','));
    expect(parser, ")");
}

Name parse_reduction_operator(Parser *parser)
{
    const char *begin = parser->at, *end;
    const Operator op = peek_operator(parser, &end);
    if (op == OP_NONE) {
        if (!is_letter(*begin))
            fail_expected(parser, "the operator of a reduction");
        return expect_name(parser);
    }
    advance_to(parser, end);
    return op == OP_DEFINED ? intern_lower(parser, begin, end) : name_of(operator_spelling(op));
}

static void parse_locality(Parser *parser, LoopHeader *loop)
{
    static const char *const spellings[] = {[LOCALITY_LOCAL] = "local (",
                                            [LOCALITY_LOCAL_INIT] = "local_init (",
                                            [LOCALITY_SHARED] = "shared (",
                                            [LOCALITY_REDUCE] = "reduce ("};
    if (accept(parser, "default ( none )")) {
        loop->default_none = true;
        return;
    }
    Locality locality = {0};
    while (!accept(parser, spellings[locality.kind]))
        if (locality.kind++ == LOCALITY_REDUCE)
            fail_expected(parser, "'local', 'local_init', 'shared', 'reduce' or 'default(none)'");
    if (locality.kind == LOCALITY_REDUCE) {
        locality.operation = parse_reduction_operator(parser);
        expect(parser, ":");
    }
    locality.variables = parse_list(parser, parse_name_expr);
    expect(parser, ")");
    VEC_PUSH(parser->arena, &loop->localities, locality);
}

static void parse_counted_control(Parser *parser, LoopHeader *loop)
{
    LoopControl control = {.variable = parse_name_expr(parser)};
    expect(parser, "=");
    control.first = parse_expr(parser);
    expect(parser, ",");
    control.last = parse_expr(parser);
    control.step = accept_char(parser, ',') ? parse_expr(parser) : NULL;
    VEC_PUSH(parser->arena, &loop->controls, control);
}

void parse_do(Parser *parser, Stmt *stmt)
{
    stmt->loop = ARENA_NEW(parser->arena, LoopHeader);
    open_stmt(parser, stmt);
    if (is_digit(*parser->at))
        stmt->loop->end_label = expect_label(parser);
    accept_char(parser, ',');
    if (at_keyword_argument(parser)) {
        parse_counted_control(parser, stmt->loop);
    } else if (accept(parser, "while")) {
        stmt->kind = STMT_DO_WHILE;
        stmt->value = parse_parenthesised(parser);
    } else if (accept(parser, "concurrent")) {
        stmt->kind = STMT_DO_CONCURRENT;
        parse_concurrent_header(parser, stmt->loop);
        while (*parser->at)
            parse_locality(parser, stmt->loop);
    } else if (*parser->at) {
        fail_expected(parser, "'variable =', 'while' or 'concurrent'");
    }
}

void parse_forall(Parser *parser, Stmt *stmt)
{
    stmt->loop = ARENA_NEW(parser->arena, LoopHeader);
    const bool is_construct = ends_after_group(parser);
    if (is_construct)
        open_stmt(parser, stmt);
    parse_concurrent_header(parser, stmt->loop);
    if (!is_construct)
        VEC_PUSH(parser->arena, &stmt->body, parse_action(parser));
}

// ---- Other constructs

void parse_select(Parser *parser, Stmt *stmt)
{
    open_stmt(parser, stmt);
    expect(parser, "(");
    stmt->value = stmt->kind == STMT_SELECT_CASE ? parse_expr(parser) : parse_argument(parser);
    expect(parser, ")");
}

static Expr *parse_association(Parser *parser)
{
    const Name name = expect_name(parser);
    expect(parser, "=>");
    Expr *selector = parse_expr(parser);
    selector->keyword = name;
    return selector;
}

void parse_associate(Parser *parser, Stmt *stmt)
{
    open_stmt(parser, stmt);
    expect(parser, "(");
    stmt->items = parse_list(parser, parse_association);
    expect(parser, ")");
}

void parse_image_construct(Parser *parser, Stmt *stmt)
{
    open_stmt(parser, stmt);
    if (stmt->kind == STMT_CRITICAL) {
        parse_image_control(parser, stmt);
        return;
    }
    // The coarray associations of `change team` declare names, which no region can use.
    expect(parser, "(");
    VEC_PUSH(parser->arena, &stmt->controls, parse_expr(parser));
    parser->at = parser->source->clean + stmt->span.end;
}

// ---- Arms

typedef enum ArmForm { ARM_PLAIN, ARM_CONDITION, ARM_MASK, ARM_VALUES, ARM_TYPE, ARM_CLASS, ARM_DEFAULT } ArmForm;

static const struct {
    const char *spelling, *construct;
    StmtKind kind;
    ArmForm form;
} arm_rows[] = {
    {"else if (", "if", STMT_IF, ARM_CONDITION},
    {"else where", "where", STMT_WHERE, ARM_MASK},
    {"else", "if", STMT_IF, ARM_PLAIN},
    {"case default", "select case", STMT_SELECT_CASE, ARM_DEFAULT},
    {"case (", "select case", STMT_SELECT_CASE, ARM_VALUES},
    {"type is (", "select type", STMT_SELECT_TYPE, ARM_TYPE},
    {"class is (", "select type", STMT_SELECT_TYPE, ARM_CLASS},
    {"class default", "select type", STMT_SELECT_TYPE, ARM_DEFAULT},
    {"rank default", "select rank", STMT_SELECT_RANK, ARM_DEFAULT},
    {"rank (", "select rank", STMT_SELECT_RANK, ARM_VALUES},
};

static void parse_arm(Parser *parser, Arm *arm, ArmForm form)
{
    arm->is_default = form == ARM_DEFAULT;
    arm->is_class = form == ARM_CLASS;
    if (form == ARM_PLAIN || form == ARM_DEFAULT || (form == ARM_MASK && !accept_char(parser, '(')))
        return;
    if (form == ARM_VALUES)
        arm->values = parse_list(parser, parse_argument);
    else if (form == ARM_TYPE || form == ARM_CLASS)
        arm->type = parse_bare_type(parser);
    else
        arm->condition = parse_expr(parser);
    expect(parser, ")");
    if (form == ARM_CONDITION)
        expect(parser, "then");
}

bool accept_arm(Parser *parser)
{
    const char *begin = parser->at;
    size_t row = 0;
    while (row < COUNT_OF(arm_rows) &&
           (arm_rows[row].spelling[0] != to_lower(*begin) || !accept(parser, arm_rows[row].spelling)))
        row++;
    if (row == COUNT_OF(arm_rows))
        return false;
    if (!top_frame_is(parser, arm_rows[row].kind))
        fail_at(parser, begin, "this statement belongs directly in a%s '%s' construct",
                arm_rows[row].kind == STMT_IF ? "n" : "", arm_rows[row].construct);
    Frame *frame = top_frame(parser);
    if (frame->has_else)
        fail_at(parser, begin, "no branch can follow 'else'");
    Arm *arm = add_arm(parser, frame->stmt);
    parse_arm(parser, arm, arm_rows[row].form);
    frame->has_else = !arm->condition && (arm_rows[row].form == ARM_PLAIN || arm_rows[row].form == ARM_MASK);
    expect_closing_name(parser, frame->stmt->name);
    return true;
}
