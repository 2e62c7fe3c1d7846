// Literal constants: Fortran 2018, 7.4 and 7.7.
#include "parse/parser.h"

#include <stdlib.h>
#include <string.h>

static const char *skip_digits(const char *at)
{
    while (is_digit(*at))
        at++;
    return at;
}

Expr *parse_digits(Parser *parser)
{
    const char *end = skip_digits(parser->at);
    if (end == parser->at)
        fail_expected(parser, "an integer");
    Expr *expr = new_expr(parser, EXPR_INTEGER, parser->at);
    expr->name = name_intern(parser->at, (size_t)(end - parser->at));
    advance_to(parser, end);
    return finish_expr(parser, expr);
}

// Goes on from `end`, where a kind may follow.
static Expr *finish_with_kind(Parser *parser, Expr *expr, const char *end)
{
    advance_to(parser, end);
    if (accept_char(parser, '_'))
        expr->left = is_digit(*parser->at) ? parse_digits(parser) : parse_name_expr(parser);
    return finish_expr(parser, expr);
}

static int hex_digit(char c)
{
    if (is_digit(c))
        return c - '0';
    return to_lower(c) >= 'a' && to_lower(c) <= 'f' ? to_lower(c) - 'a' + 10 : -1;
}

// Decodes the escape after a backslash, as gfortran's -fbackslash does, and returns what follows it.
static const char *decode_escape(const char *at, char *decoded)
{
    static const char letters[] = "abfnrtv0\\", values[] = "\a\b\f\n\r\t\v\0\\";
    const char *letter = *at ? strchr(letters, *at) : NULL;
    if (letter) {
        *decoded = values[letter - letters];
        return at + 1;
    }
    if (at[0] == 'x' && hex_digit(at[1]) >= 0 && hex_digit(at[2]) >= 0) {
        *decoded = (char)(16 * hex_digit(at[1]) + hex_digit(at[2]));
        return at + 3;
    }
    *decoded = '\\';
    return at;
}

// Reads the string at `opening` into `name` and `length`, and returns what follows it.
static const char *read_string(Parser *parser, Expr *expr, const char *opening)
{
    const char quote = *opening, *closing = opening + 1;
    for (; *closing != quote || closing[1] == quote; closing += 1 + (*closing == quote))
        if (!*closing)
            fail_at(parser, opening, "this string has no closing quote");
    char *value = arena_alloc(parser->arena, (size_t)(closing - opening));
    for (const char *at = opening + 1; at < closing; expr->length++) {
        if (*at == '\\' && parser->source->backslash_escapes) {
            at = decode_escape(at + 1, &value[expr->length]);
        } else {
            value[expr->length] = *at;
            at += 1 + (*at == quote);
        }
    }
    expr->name = name_intern(value, expr->length);
    return closing + 1;
}

static uint32_t radix_of(char letter)
{
    const char lower = to_lower(letter);
    return lower == 'b' ? 2 : lower == 'o' ? 8 : lower == 'z' || lower == 'x' ? 16 : 0;
}

static void make_boz(Parser *parser, Expr *expr, uint32_t radix)
{
    bool is_valid = expr->length > 0;
    for (uint32_t i = 0; i < expr->length; i++)
        is_valid &= (uint32_t)hex_digit(expr->name[i]) < radix;
    if (!is_valid)
        fail_at(parser, parser->at, "this constant must consist of digits in base %u", radix);
    expr->kind = EXPR_BOZ;
    expr->name = intern_lower(parser, expr->name, expr->name + expr->length);
    expr->radix = radix;
}

// The string's quote is at `opening`. Before it may stand `kind_`, or the letter of a radix, which may also follow it.
static Expr *parse_string(Parser *parser, const char *opening)
{
    const char *begin = parser->at;
    Expr *expr = new_expr(parser, EXPR_STRING, begin);
    const char *end = read_string(parser, expr, opening);
    if (opening == begin && radix_of(*end) && !is_name_character(end[1])) {
        make_boz(parser, expr, radix_of(*end++));
    } else if (opening == begin + 1) {
        make_boz(parser, expr, radix_of(*begin));
    } else if (opening > begin) {
        expr->left = new_expr(parser, is_digit(*begin) ? EXPR_INTEGER : EXPR_NAME, begin);
        expr->left->name = intern_lower(parser, begin, opening - 1);
        parser->at = opening - 1;
        finish_expr(parser, expr->left);
    }
    advance_to(parser, end);
    return finish_expr(parser, expr);
}

static Expr *parse_hollerith(Parser *parser, const char *h)
{
    const size_t length = strtoul(parser->at, NULL, 10);
    if (!length || strnlen(h + 1, length) < length)
        fail_at(parser, parser->at, "this Hollerith constant has fewer characters than its count");
    Expr *expr = new_expr(parser, EXPR_STRING, parser->at);
    expr->name = name_intern(h + 1, length);
    expr->length = (uint32_t)length;
    advance_to(parser, h + 1 + length);
    return finish_expr(parser, expr);
}

// In `1.eq.n`, the point belongs to the operator.
static bool starts_dotted_word(const char *point)
{
    const char *at = point + 1;
    while (is_letter(*at))
        at++;
    return at > point + 1 && *at == '.';
}

static Expr *parse_number(Parser *parser)
{
    const char *begin = parser->at, *digits_end = skip_digits(begin), *end = digits_end;
    if (to_lower(*end) == 'h')
        return parse_hollerith(parser, end);
    if (end[0] == '_' && is_quote(end[1]))
        return parse_string(parser, end + 1);
    if (*end == '.' && !starts_dotted_word(end))
        end = skip_digits(end + 1);
    const char letter = to_lower(*end);
    if (letter == 'e' || letter == 'd' || letter == 'q') {
        const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
        if (is_digit(*exponent))
            end = skip_digits(exponent);
    }
    Expr *expr = new_expr(parser, end == digits_end ? EXPR_INTEGER : EXPR_REAL, begin);
    expr->name = intern_lower(parser, begin, end);
    return finish_with_kind(parser, expr, end);
}

static Expr *accept_logical(Parser *parser)
{
    const char *true_end = match(parser, parser->at, ". true .");
    const char *end = true_end ? true_end : match(parser, parser->at, ". false .");
    if (!end)
        return NULL;
    Expr *expr = new_expr(parser, EXPR_LOGICAL, parser->at);
    expr->truth = true_end != NULL;
    return finish_with_kind(parser, expr, end);
}

Expr *accept_literal(Parser *parser)
{
    const char *at = parser->at;
    if (is_digit(at[0]) || (at[0] == '.' && is_digit(at[1])))
        return parse_number(parser);
    if (*at == '.')
        return accept_logical(parser);
    const char *end = skip_name(at);
    if (is_quote(*end) && (end == at || (end == at + 1 ? radix_of(*at) != 0 : end[-1] == '_')))
        return parse_string(parser, end);
    return NULL;
}
