// Types as they are written: Fortran 2018, 7.3.2 and 7.4.
#include "parse/parser.h"

#include <stdlib.h>

typedef struct IntrinsicType {
    const char *spelling;
    TypeKeyword keyword;
    int bytes;
} IntrinsicType;

static const IntrinsicType intrinsic_types[] = {
    {"real", SPEC_REAL, 0},
    {"integer", SPEC_INTEGER, 0},
    {"logical", SPEC_LOGICAL, 0},
    {"character", SPEC_CHARACTER, 0},
    {"complex", SPEC_COMPLEX, 0},
    {"double precision", SPEC_DOUBLE_PRECISION, 0},
    {"double complex", SPEC_DOUBLE_COMPLEX, 0},
    {"byte", SPEC_INTEGER, 1},
};

static const IntrinsicType *find_intrinsic_type(const Parser *parser, const char *at, const char **after)
{
    for (size_t i = 0; i < COUNT_OF(intrinsic_types); i++)
        if ((*after = match(parser, at, intrinsic_types[i].spelling)))
            return &intrinsic_types[i];
    return NULL;
}

static const char *skip_selector(const Parser *parser, const char *at)
{
    if (*at == '*') {
        at = skip_blanks(at + 1);
        if (is_digit(*at)) {
            while (is_digit(*at))
                at++;
            return skip_blanks(at);
        }
    }
    return *at == '(' ? skip_group(parser, at) : at;
}

const char *skip_type_spec(const Parser *parser, const char *at)
{
    const char *after;
    if (find_intrinsic_type(parser, at, &after))
        return skip_selector(parser, after);
    if (((after = match(parser, at, "type")) || (after = match(parser, at, "class"))) && *after == '(')
        return skip_group(parser, after);
    return NULL;
}

Expr *parse_star_length(Parser *parser)
{
    if (!accept_char(parser, '('))
        return parse_digits(parser);
    enter_parentheses(parser);
    Expr *length = parse_argument(parser);
    parser->parentheses--;
    expect(parser, ")");
    return length;
}

void parse_star_selector(Parser *parser, TypeSpec *type)
{
    enum { LARGEST_TYPE = 32 };
    expect(parser, "*");
    if (type->keyword == SPEC_CHARACTER) {
        type->length = parse_star_length(parser);
        return;
    }
    const char *digits = parser->at;
    const long bytes = strtol(parse_digits(parser)->name, NULL, 10);
    if (bytes < 1 || bytes > LARGEST_TYPE)
        fail_at(parser, digits, "no type has this size");
    type->star_bytes = (int)bytes;
}

static void parse_selector(Parser *parser, TypeSpec *type)
{
    const bool is_character = type->keyword == SPEC_CHARACTER;
    if (*parser->at == '*') {
        parse_star_selector(parser, type);
    } else if (*parser->at == '(') {
        const char *begin = parser->at;
        const ExprVec items = parse_arguments(parser, "(", ")");
        VEC_EACH (item, &items) {
            const Name keyword = (*item)->keyword;
            const bool is_length = keyword ? keyword == name_of("len") : is_character && item == items.items;
            Expr **slot = is_length ? &type->length : &type->kind;
            if (*slot || (is_length ? !is_character : keyword && keyword != name_of("kind")))
                fail_at(parser, begin, "this type takes %s", is_character ? "one 'len' and one 'kind'" : "one 'kind'");
            *slot = *item;
        }
    }
}

static TypeSpec *new_type(Parser *parser, TypeKeyword keyword)
{
    TypeSpec *type = ARENA_NEW(parser->arena, TypeSpec);
    type->keyword = keyword;
    return type;
}

static TypeSpec *accept_intrinsic_type(Parser *parser, bool with_selector)
{
    const char *begin = parser->at, *after;
    const IntrinsicType *row = find_intrinsic_type(parser, begin, &after);
    if (!row)
        return NULL;
    parser->at = after;
    TypeSpec *type = new_type(parser, row->keyword);
    type->star_bytes = row->bytes;
    if (with_selector)
        parse_selector(parser, type);
    type->span = span_from(parser, begin);
    return type;
}

// Where a name might stand as well, an intrinsic type's keyword must be a whole word, and `byte` is a name.
static bool at_whole_intrinsic_type(const Parser *parser)
{
    const char *after;
    const IntrinsicType *row = find_intrinsic_type(parser, parser->at, &after);
    return row && !row->bytes && !is_name_character(*after);
}

TypeSpec *parse_bare_type(Parser *parser)
{
    if (at_whole_intrinsic_type(parser))
        return accept_intrinsic_type(parser, true);
    const char *begin = parser->at;
    TypeSpec *type = new_type(parser, SPEC_TYPE);
    type->name = expect_name(parser);
    if (*parser->at == '(')
        type->parameters = parse_arguments(parser, "(", ")");
    type->span = span_from(parser, begin);
    return type;
}

TypeSpec *accept_type_spec(Parser *parser)
{
    const char *begin = parser->at;
    const bool is_class = accept(parser, "class (");
    if (!is_class && !accept(parser, "type ("))
        return accept_intrinsic_type(parser, true);
    TypeSpec *type = accept_char(parser, '*') ? new_type(parser, SPEC_TYPE) : parse_bare_type(parser);
    if (is_class && type->keyword != SPEC_TYPE)
        fail_at(parser, begin, "'class' needs a derived type");
    if (is_class)
        type->keyword = SPEC_CLASS;
    expect(parser, ")");
    type->span = span_from(parser, begin);
    return type;
}

// In `implicit real (a-h)`, the parentheses hold letters and not a kind.
TypeSpec *parse_implicit_type(Parser *parser)
{
    const char *after = skip_type_spec(parser, parser->at);
    TypeSpec *type = after && *after == '(' ? accept_type_spec(parser) : accept_intrinsic_type(parser, false);
    if (!type)
        fail_expected(parser, "a type or 'none'");
    return type;
}

TypeSpec *accept_type_prefix(Parser *parser)
{
    const char *at = parser->at;
    if (!is_letter(*at))
        return NULL;
    while (is_name_character(*at) || is_blank(*at))
        at++;
    if (!match(parser, skip_selector(parser, at), "::"))
        return NULL;
    TypeSpec *type = parse_bare_type(parser);
    expect(parser, "::");
    return type;
}

TypeSpec *parse_procedure_interface(Parser *parser, const char *begin)
{
    TypeSpec *type = new_type(parser, SPEC_PROCEDURE);
    if (accept_char(parser, '(') && !accept_char(parser, ')')) {
        const char *after = skip_type_spec(parser, parser->at);
        if (after && *after == ')')
            type->result = accept_type_spec(parser);
        else
            type->name = expect_name(parser);
        expect(parser, ")");
    }
    type->span = span_from(parser, begin);
    return type;
}
