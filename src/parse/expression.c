// Expressions, by precedence climbing: Fortran 2018, 10.1.2.
#include "parse/parser.h"

typedef enum Level {
    LEVEL_DEFINED_BINARY = 1,
    LEVEL_EQUIVALENCE,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_COMPARISON,
    LEVEL_CONCAT,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_POWER,
    LEVEL_DEFINED_UNARY,
} Level;

// Of the binary operators.
static const Level levels[] = {
    [OP_ADD] = LEVEL_SUM,
    [OP_SUBTRACT] = LEVEL_SUM,
    [OP_MULTIPLY] = LEVEL_PRODUCT,
    [OP_DIVIDE] = LEVEL_PRODUCT,
    [OP_POWER] = LEVEL_POWER,
    [OP_CONCAT] = LEVEL_CONCAT,
    [OP_EQ] = LEVEL_COMPARISON,
    [OP_NE] = LEVEL_COMPARISON,
    [OP_LT] = LEVEL_COMPARISON,
    [OP_LE] = LEVEL_COMPARISON,
    [OP_GT] = LEVEL_COMPARISON,
    [OP_GE] = LEVEL_COMPARISON,
    [OP_AND] = LEVEL_AND,
    [OP_OR] = LEVEL_OR,
    [OP_EQV] = LEVEL_EQUIVALENCE,
    [OP_NEQV] = LEVEL_EQUIVALENCE,
    [OP_DEFINED] = LEVEL_DEFINED_BINARY,
};

static const struct {
    const char *word;
    Operator op;
} dotted_operators[] = {
    {"and", OP_AND},   {"or", OP_OR},    {"not", OP_NOT},   {"eq", OP_EQ},      {"ne", OP_NE},
    {"lt", OP_LT},     {"le", OP_LE},    {"gt", OP_GT},     {"ge", OP_GE},      {"eqv", OP_EQV},
    {"neqv", OP_NEQV}, {"xor", OP_NEQV}, {"true", OP_NONE}, {"false", OP_NONE},
};

Expr *new_expr(Parser *parser, ExprKind kind, const char *begin)
{
    Expr *expr = ARENA_NEW(parser->arena, Expr);
    expr->kind = kind;
    expr->span.begin = (uint32_t)(begin - parser->source->clean);
    expr->where = location_at(parser, begin);
    return expr;
}

// A node that starts where its left operand does.
static Expr *extend_expr(Parser *parser, ExprKind kind, Expr *left)
{
    Expr *expr = ARENA_NEW(parser->arena, Expr);
    expr->kind = kind;
    expr->span.begin = left->span.begin;
    expr->where = left->where;
    expr->left = left;
    return expr;
}

static uint32_t taller(uint32_t height, const Expr *expr)
{
    return expr && expr->height > height ? expr->height : height;
}

Expr *finish_expr(Parser *parser, Expr *expr)
{
    const char *begin = parser->source->clean + expr->span.begin;
    expr->span = span_from(parser, begin);
    uint32_t height = taller(taller(taller(0, expr->left), expr->right), expr->step);
    VEC_EACH (item, &expr->items)
        height = taller(height, *item);
    if (expr->type) {
        height = taller(taller(height, expr->type->kind), expr->type->length);
        VEC_EACH (parameter, &expr->type->parameters)
            height = taller(height, *parameter);
    }
    expr->height = height + 1;
    if (expr->height > MAX_EXPRESSION_DEPTH)
        fail_at(parser, begin, "this expression chains more than %d operations; split it", MAX_EXPRESSION_DEPTH);
    return expr;
}

void enter_parentheses(Parser *parser)
{
    if (++parser->parentheses > MAX_NESTING)
        fail_at(parser, parser->at, "this expression is nested more than %d deep", MAX_NESTING);
}

// ---- Operators

static Operator peek_dotted_operator(const char *at, const char **end)
{
    const char *word = skip_blanks(at + 1), *word_end = word;
    while (is_letter(*word_end))
        word_end++;
    if (word_end == word || *skip_blanks(word_end) != '.')
        return OP_NONE;
    *end = skip_blanks(word_end) + 1;
    for (size_t i = 0; i < COUNT_OF(dotted_operators); i++)
        if (skip_prefix(word, dotted_operators[i].word) == word_end)
            return dotted_operators[i].op;
    return OP_DEFINED;
}

Operator peek_operator(const Parser *parser, const char **end)
{
    const char *at = parser->at;
    if (!*at)
        return OP_NONE;
    const bool equals = at[1] == '=', doubled = at[1] == at[0];
    *end = at + 1;
    switch (*at) {
    case '+':
        return OP_ADD;
    case '-':
        return OP_SUBTRACT;
    case '*':
        *end += doubled;
        return doubled ? OP_POWER : OP_MULTIPLY;
    case '/':
        *end += doubled || equals;
        return doubled ? OP_CONCAT : equals ? OP_NE : OP_DIVIDE;
    case '=':
        *end += equals;
        return equals ? OP_EQ : OP_NONE;
    case '<':
        *end += equals;
        return equals ? OP_LE : OP_LT;
    case '>':
        *end += equals;
        return doubled ? OP_NONE : equals ? OP_GE : OP_GT;
    case '.':
        return peek_dotted_operator(at, end);
    default:
        return OP_NONE;
    }
}

static void take_operator(Parser *parser, Expr *expr, Operator op, const char *end)
{
    expr->op = op;
    if (op == OP_DEFINED) {
        const char *word = skip_blanks(parser->at + 1);
        expr->name = name_of(arena_format(parser->arena, ".%s.", intern_lower(parser, word, skip_word(word))));
    }
    advance_to(parser, end);
}

// ---- Lists

ExprVec parse_list(Parser *parser, Expr *(*parse_item)(Parser *))
{
    ExprVec items = {0};
    do
        VEC_PUSH(parser->arena, &items, parse_item(parser));
    while (accept_char(parser, ','));
    return items;
}

static bool at_item_end(const Parser *parser)
{
    const char c = *parser->at;
    return c == ',' || c == ')' || c == ']' || c == ':' || !c;
}

static Expr *parse_bound(Parser *parser)
{
    if (*parser->at != '*')
        return parse_expr(parser);
    Expr *star = new_expr(parser, EXPR_STAR, parser->at);
    accept_char(parser, '*');
    return finish_expr(parser, star);
}

static Expr *parse_range_or_value(Parser *parser)
{
    const char *begin = parser->at;
    if ((*begin == '*' || *begin == '&') && is_digit(*skip_blanks(begin + 1))) {
        Expr *label = new_expr(parser, EXPR_LABEL, begin);
        advance_to(parser, begin + 1);
        label->name = parse_digits(parser)->name;
        return finish_expr(parser, label);
    }
    if (*begin == '.' && accept(parser, ".."))
        return finish_expr(parser, new_expr(parser, EXPR_ASSUMED_RANK, begin));
    Expr *lower = *begin == ':' ? NULL : parse_bound(parser);
    if (!accept_char(parser, ':'))
        return lower;
    Expr *range = lower ? extend_expr(parser, EXPR_RANGE, lower) : new_expr(parser, EXPR_RANGE, begin);
    if (!at_item_end(parser))
        range->right = parse_bound(parser);
    if (accept_char(parser, ':'))
        range->step = parse_expr(parser);
    return finish_expr(parser, range);
}

Expr *parse_argument(Parser *parser)
{
    Name keyword = NULL;
    if (at_keyword_argument(parser)) {
        keyword = expect_name(parser);
        if (!accept(parser, "=>"))
            expect(parser, "=");
    }
    Expr *argument = parse_range_or_value(parser);
    argument->keyword = keyword;
    return argument;
}

ExprVec parse_arguments(Parser *parser, const char *open, const char *close)
{
    expect(parser, open);
    if (accept_char(parser, *close))
        return (ExprVec){0};
    enter_parentheses(parser);
    const ExprVec items = parse_list(parser, parse_argument);
    parser->parentheses--;
    if (!accept_char(parser, *close))
        fail_expected(parser, arena_format(parser->arena, "',' or '%s'", close));
    return items;
}

// ---- Primaries

Expr *parse_name_expr(Parser *parser)
{
    Expr *expr = new_expr(parser, EXPR_NAME, parser->at);
    expr->name = expect_name(parser);
    return finish_expr(parser, expr);
}

static bool at_structure_field(const Parser *parser)
{
    if (!parser->tree->has_structures || *parser->at != '.' || !is_letter(parser->at[1]))
        return false;
    const char *end;
    const Operator op = peek_operator(parser, &end);
    return op == OP_NONE || op == OP_DEFINED;
}

static Expr *parse_suffixes(Parser *parser, Expr *expr)
{
    for (;;) {
        if (*parser->at == '(') {
            expr = extend_expr(parser, EXPR_APPLY, expr);
            expr->items = parse_arguments(parser, "(", ")");
        } else if (*parser->at == '[') {
            expr = extend_expr(parser, EXPR_COINDEX, expr);
            expr->items = parse_arguments(parser, "[", "]");
        } else if (*parser->at == '%' || at_structure_field(parser)) {
            advance_to(parser, parser->at + 1);
            expr = extend_expr(parser, EXPR_COMPONENT, expr);
            expr->name = expect_name(parser);
        } else {
            return expr;
        }
        finish_expr(parser, expr);
    }
}

Expr *parse_designator(Parser *parser)
{
    return parse_suffixes(parser, parse_name_expr(parser));
}

// %val(x), %ref(x), %loc(x)
static Expr *parse_argument_function(Parser *parser)
{
    Expr *function = new_expr(parser, EXPR_NAME, parser->at);
    accept_char(parser, '%');
    function->name = name_of(arena_format(parser->arena, "%%%s", expect_name(parser)));
    return parse_suffixes(parser, finish_expr(parser, function));
}

static Expr *parse_array_constructor(Parser *parser, const char *open, const char *close)
{
    Expr *array = new_expr(parser, EXPR_ARRAY, parser->at);
    expect(parser, open);
    enter_parentheses(parser);
    array->type = accept_type_prefix(parser);
    if (!match(parser, parser->at, close))
        array->items = parse_list(parser, parse_expr);
    parser->parentheses--;
    if (!accept(parser, close))
        fail_expected(parser, *close == ']' ? "',' or ']'" : "',' or '/)'");
    return finish_expr(parser, array);
}

// Reads the control of an implied do, if it comes next.
static bool accept_implied_do(Parser *parser, Expr *expr)
{
    expr->type = accept_type_prefix(parser);
    if (!expr->type && !at_keyword_argument(parser))
        return false;
    expr->name = expect_name(parser);
    expect(parser, "=");
    expr->left = parse_expr(parser);
    expect(parser, ",");
    expr->right = parse_expr(parser);
    expr->step = accept_char(parser, ',') ? parse_expr(parser) : NULL;
    return true;
}

// (a), (re, im) or (items, i = first, last)
static Expr *parse_group(Parser *parser)
{
    const char *begin = parser->at;
    Expr *expr = new_expr(parser, EXPR_PAREN, begin);
    accept_char(parser, '(');
    enter_parentheses(parser);
    expr->left = parse_expr(parser);
    if (*parser->at == ',')
        VEC_PUSH(parser->arena, &expr->items, expr->left);
    while (expr->kind == EXPR_PAREN && accept_char(parser, ',')) {
        if (accept_implied_do(parser, expr))
            expr->kind = EXPR_IMPLIED_DO;
        else
            VEC_PUSH(parser->arena, &expr->items, parse_expr(parser));
    }
    parser->parentheses--;
    expect(parser, ")");
    if (expr->kind == EXPR_PAREN && expr->items.count) {
        if (expr->items.count != 2)
            fail_at(parser, begin, "this list in parentheses is neither a complex constant nor an implied do");
        expr->kind = EXPR_COMPLEX;
        expr->right = expr->items.items[1];
        expr->items = (ExprVec){0};
    }
    return finish_expr(parser, expr);
}

Expr *parse_primary(Parser *parser)
{
    const char c = *parser->at;
    if (c == '(')
        return parser->at[1] == '/' ? parse_array_constructor(parser, "(/", "/ )") : parse_group(parser);
    if (c == '[')
        return parse_array_constructor(parser, "[", "]");
    if (c == '%')
        return parse_argument_function(parser);
    Expr *literal = accept_literal(parser);
    if (literal)
        return literal->kind == EXPR_STRING && *parser->at == '(' ? parse_suffixes(parser, literal) : literal;
    if (!is_name_start(c))
        fail_expected(parser, "an expression");
    return parse_designator(parser);
}

// ---- Operations

static Expr *parse_level(Parser *parser, Level lowest);

// For the operands that make the parser recurse without a parenthesis.
static Expr *parse_nested_level(Parser *parser, Level lowest)
{
    enter_parentheses(parser);
    Expr *expr = parse_level(parser, lowest);
    parser->parentheses--;
    return expr;
}

// As in gfortran, a sign may follow an operator, and then binds no looser than it: a ** -b * c is (a ** (-b)) * c.
static Expr *parse_operand(Parser *parser, Level lowest)
{
    const char *end;
    const Operator op = is_letter(*parser->at) ? OP_NONE : peek_operator(parser, &end);
    Level level;
    if (op == OP_ADD || op == OP_SUBTRACT)
        level = lowest > LEVEL_PRODUCT ? lowest : LEVEL_PRODUCT;
    else if (op == OP_NOT || op == OP_DEFINED)
        level = op == OP_NOT ? LEVEL_NOT : LEVEL_DEFINED_UNARY;
    else
        return parse_primary(parser);
    Expr *expr = new_expr(parser, EXPR_UNARY, parser->at);
    take_operator(parser, expr, op, end);
    expr->left = parse_nested_level(parser, level);
    return finish_expr(parser, expr);
}

static Expr *parse_level(Parser *parser, Level lowest)
{
    Expr *expr = parse_operand(parser, lowest);
    for (;;) {
        const char *end;
        const Operator op = peek_operator(parser, &end);
        const bool closes_constructor = op == OP_DIVIDE && *skip_blanks(end) == ')';
        if (levels[op] < lowest || closes_constructor)
            return expr;
        expr = extend_expr(parser, EXPR_BINARY, expr);
        take_operator(parser, expr, op, end);
        expr->right = op == OP_POWER ? parse_nested_level(parser, LEVEL_POWER) : parse_level(parser, levels[op] + 1);
        finish_expr(parser, expr);
    }
}

Expr *parse_expr(Parser *parser)
{
    return parse_level(parser, LEVEL_DEFINED_BINARY);
}

Expr *parse_parenthesised(Parser *parser)
{
    expect(parser, "(");
    Expr *expr = parse_expr(parser);
    expect(parser, ")");
    return expr;
}
