// Specification statements of one line: Fortran 2018, clause 8 and 14.2.2.
#include "parse/parser.h"

#include <string.h>

typedef struct AttributeRow {
    const char *spelling;
    unsigned bits;
    bool is_statement; // it may also be a statement of its own
} AttributeRow;

static const AttributeRow attribute_rows[] = {
    {"intent ( in )", ATTR_INTENT_IN, true},
    {"intent ( out )", ATTR_INTENT_OUT, true},
    {"intent ( in out )", ATTR_INTENT_IN | ATTR_INTENT_OUT, true},
    {"dimension", 0, true},
    {"codimension", 0, true},
    {"allocatable", ATTR_ALLOCATABLE, true},
    {"parameter", ATTR_PARAMETER, false},
    {"pointer", ATTR_POINTER, true},
    {"optional", ATTR_OPTIONAL, true},
    {"target", ATTR_TARGET, true},
    {"private", ATTR_PRIVATE, true},
    {"public", ATTR_PUBLIC, true},
    {"protected", ATTR_PROTECTED, true},
    {"save", ATTR_SAVE, true},
    {"static", ATTR_SAVE, true},
    {"automatic", ATTR_AUTOMATIC, true},
    {"value", ATTR_VALUE, true},
    {"volatile", ATTR_VOLATILE, true},
    {"asynchronous", ATTR_ASYNCHRONOUS, true},
    {"contiguous", ATTR_CONTIGUOUS, true},
    {"external", ATTR_EXTERNAL, true},
    {"intrinsic", ATTR_INTRINSIC, true},
    {"non_intrinsic", ATTR_NON_INTRINSIC, false},
    {"bind", ATTR_BIND, true},
    {"sequence", ATTR_SEQUENCE, true},
    {"kind", ATTR_KIND, false},
    {"len", ATTR_LEN, false},
    {"abstract", ATTR_ABSTRACT, false},
    {"deferred", ATTR_DEFERRED, false},
    {"non_overridable", ATTR_NON_OVERRIDABLE, false},
    {"nopass", ATTR_NOPASS, false},
    {"pass", ATTR_PASS, false},
};

static const char *const cuda_attributes[] = {"device", "managed", "constant", "shared",
                                              "pinned", "texture", "unified"};

static Name parse_name_in_parentheses(Parser *parser)
{
    expect(parser, "(");
    const Name name = expect_name(parser);
    expect(parser, ")");
    return name;
}

Expr *parse_binding_label(Parser *parser)
{
    expect(parser, "(");
    expect(parser, "c");
    Expr *label = accept(parser, ", name =") ? parse_expr(parser) : NULL;
    expect(parser, ")");
    return label;
}

static const AttributeRow *find_attribute(const Parser *parser)
{
    for (const AttributeRow *row = attribute_rows; row < attribute_rows + COUNT_OF(attribute_rows); row++)
        if (row->spelling[0] == to_lower(*parser->at) && match(parser, parser->at, row->spelling))
            return row;
    return NULL;
}

static void parse_attribute(Parser *parser, Declaration *declaration)
{
    const AttributeRow *row = find_attribute(parser);
    for (size_t i = 0; !row && i < COUNT_OF(cuda_attributes); i++)
        if (accept_cuda(parser, cuda_attributes[i]))
            return;
    if (!row)
        fail_expected(parser, "an attribute");
    expect(parser, row->spelling);
    declaration->attributes |= row->bits;
    if (row->bits == ATTR_BIND)
        declaration->binding_label = parse_binding_label(parser);
    else if (row->bits == ATTR_PASS && *parser->at == '(')
        declaration->pass = parse_name_in_parentheses(parser);
}

static ExprVec parse_shape(Parser *parser)
{
    if (match(parser, parser->at, "( )"))
        fail_at(parser, parser->at, "expected the bounds of an array between these parentheses");
    return parse_arguments(parser, "(", ")");
}

Entity parse_attributes(Parser *parser, Declaration *declaration)
{
    Entity defaults = {0};
    const bool has_attributes = *parser->at == ',';
    while (accept_char(parser, ',')) {
        if (accept(parser, "dimension"))
            defaults.shape = parse_shape(parser);
        else if (accept(parser, "codimension"))
            defaults.coshape = parse_arguments(parser, "[", "]");
        else if (accept(parser, "extends"))
            declaration->parent = parse_name_in_parentheses(parser);
        else
            parse_attribute(parser, declaration);
    }
    declaration->lacks_colons = !accept(parser, "::") && has_attributes;
    const bool is_binding = top_frame_is(parser, STMT_TYPE) && top_frame(parser)->after_contains;
    if (declaration->lacks_colons && !(is_binding && is_letter(*parser->at)))
        fail_expected(parser, "',' or '::'");
    return defaults;
}

// ---- Data values

static Expr *parse_data_constant(Parser *parser)
{
    const char sign = *parser->at;
    if (sign != '-' && sign != '+')
        return parse_primary(parser);
    Expr *expr = new_expr(parser, EXPR_UNARY, parser->at);
    accept_char(parser, sign);
    expr->op = sign == '-' ? OP_SUBTRACT : OP_ADD;
    expr->left = parse_primary(parser);
    return finish_expr(parser, expr);
}

static Expr *parse_data_value(Parser *parser)
{
    const char *begin = parser->at;
    Expr *first = parse_data_constant(parser);
    if (!accept_char(parser, '*'))
        return first;
    Expr *repeat = new_expr(parser, EXPR_REPEAT, begin);
    repeat->left = first;
    repeat->right = parse_data_constant(parser);
    return finish_expr(parser, repeat);
}

static ExprVec parse_data_values(Parser *parser)
{
    expect(parser, "/");
    const ExprVec values = parse_list(parser, parse_data_value);
    expect(parser, "/");
    return values;
}

// ---- Entities

static Entity begin_entity(Parser *parser)
{
    return (Entity){.where = location_at(parser, parser->at), .span = span_from(parser, parser->at)};
}

static void add_entity(Parser *parser, EntityVec *entities, Entity *entity)
{
    entity->span = span_from(parser, parser->source->clean + entity->span.begin);
    // Most statements declare one name, and an entity is large.
    if (!entities->count && *parser->at != ',')
        *entities = (EntityVec){arena_copy(parser->arena, entity, sizeof *entity), 1, 1};
    else
        VEC_PUSH(parser->arena, entities, *entity);
}

static Entity parse_array_name(Parser *parser)
{
    Entity entity = begin_entity(parser);
    entity.name = accept(parser, "%fill") ? name_of("%fill") : expect_name(parser);
    if (*parser->at == '(')
        entity.shape = parse_shape(parser);
    if (*parser->at == '[')
        entity.coshape = parse_arguments(parser, "[", "]");
    return entity;
}

void parse_entities(Parser *parser, EntityVec *entities, const Entity *defaults)
{
    do {
        Entity entity = parse_array_name(parser);
        if (accept_char(parser, '*'))
            entity.length = parse_star_length(parser);
        if (!entity.shape.count)
            entity.shape = *parser->at == '(' ? parse_shape(parser) : defaults->shape;
        if (!entity.coshape.count)
            entity.coshape = defaults->coshape;
        entity.points = accept(parser, "=>");
        if (entity.points || accept_char(parser, '='))
            entity.initial = parse_expr(parser);
        else if (*parser->at == '/')
            entity.data = parse_data_values(parser);
        add_entity(parser, entities, &entity);
    } while (accept_char(parser, ','));
}

Name parse_generic_spec(Parser *parser)
{
    static const char *const fixed_specs[][2] = {
        {"assignment ( = )", "assignment(=)"},           {"read ( formatted )", "read(formatted)"},
        {"read ( unformatted )", "read(unformatted)"},   {"write ( formatted )", "write(formatted)"},
        {"write ( unformatted )", "write(unformatted)"},
    };
    for (size_t i = 0; i < COUNT_OF(fixed_specs); i++)
        if (accept(parser, fixed_specs[i][0]))
            return name_of(fixed_specs[i][1]);
    if (!accept(parser, "operator ("))
        return expect_name(parser);
    const char *end;
    const Operator op = peek_operator(parser, &end);
    if (op == OP_NONE)
        fail_expected(parser, "an operator");
    const char *spelling = op == OP_DEFINED ? intern_lower(parser, parser->at, end) : operator_spelling(op);
    advance_to(parser, end);
    expect(parser, ")");
    return name_of(arena_format(parser->arena, "operator(%s)", spelling));
}

void parse_generic_specs(Parser *parser, EntityVec *entities)
{
    do {
        Entity entity = begin_entity(parser);
        entity.name = parse_generic_spec(parser);
        if (accept(parser, "=>"))
            entity.target = parse_generic_spec(parser);
        add_entity(parser, entities, &entity);
    } while (accept_char(parser, ','));
}

// ---- Statements

void parse_type_declaration(Parser *parser, Stmt *stmt)
{
    Declaration *declaration = stmt->declaration;
    declaration->type = accept_type_spec(parser);
    // `character*8, a` is allowed.
    const bool has_stray_comma = declaration->type->length && !strstr(parser->at, "::") && accept_char(parser, ',');
    const Entity defaults = has_stray_comma ? (Entity){0} : parse_attributes(parser, declaration);
    parse_entities(parser, &declaration->entities, &defaults);
}

void parse_record(Parser *parser, Stmt *stmt)
{
    parser->tree->has_structures = true;
    stmt->declaration->type = parse_bare_type(parser);
    expect(parser, "/");
    parse_entities(parser, &stmt->declaration->entities, &(Entity){0});
}

static void parse_cray_pointers(Parser *parser, Stmt *stmt)
{
    stmt->kind = STMT_CRAY_POINTER;
    stmt->declaration->attributes = 0;
    do {
        expect(parser, "(");
        const Name pointer = expect_name(parser);
        expect(parser, ",");
        Entity pointee = parse_array_name(parser);
        pointee.target = pointer;
        add_entity(parser, &stmt->declaration->entities, &pointee);
        expect(parser, ")");
    } while (accept_char(parser, ','));
}

static Entity parse_attribute_object(Parser *parser)
{
    if (*parser->at != '/')
        return parse_array_name(parser);
    Entity entity = begin_entity(parser);
    accept_char(parser, '/');
    entity.is_common = true;
    entity.name = expect_name(parser);
    expect(parser, "/");
    return entity;
}

bool at_attribute_statement(const Parser *parser)
{
    const AttributeRow *row = find_attribute(parser);
    return row && row->is_statement;
}

static void parse_attribute_objects(Parser *parser, Declaration *declaration)
{
    do {
        Entity entity = parse_attribute_object(parser);
        add_entity(parser, &declaration->entities, &entity);
    } while (accept_char(parser, ','));
}

void parse_attribute_statement(Parser *parser, Stmt *stmt)
{
    Declaration *declaration = stmt->declaration;
    parse_attribute(parser, declaration);
    const unsigned attributes = declaration->attributes;
    if (attributes == ATTR_POINTER && *parser->at == '(') {
        parse_cray_pointers(parser, stmt);
        return;
    }
    accept(parser, "::");
    if (!*parser->at && (attributes & (ATTR_SAVE | ATTR_PUBLIC | ATTR_PRIVATE | ATTR_SEQUENCE | ATTR_AUTOMATIC)))
        return;
    if (attributes & (ATTR_PUBLIC | ATTR_PRIVATE)) {
        parse_generic_specs(parser, &declaration->entities);
        return;
    }
    parse_attribute_objects(parser, declaration);
}

void parse_device_attribute(Parser *parser, Stmt *stmt)
{
    stmt->declaration->attributes = ATTR_DEVICE;
    accept(parser, "::");
    parse_attribute_objects(parser, stmt->declaration);
}

void parse_parameter(Parser *parser, Stmt *stmt)
{
    stmt->declaration->attributes = ATTR_PARAMETER;
    const bool has_parentheses = accept_char(parser, '(');
    do {
        Entity entity = begin_entity(parser);
        entity.name = expect_name(parser);
        expect(parser, "=");
        entity.initial = parse_expr(parser);
        add_entity(parser, &stmt->declaration->entities, &entity);
    } while (accept_char(parser, ','));
    if (has_parentheses)
        expect(parser, ")");
}

void parse_use(Parser *parser, Stmt *stmt)
{
    Declaration *declaration = stmt->declaration;
    parse_attributes(parser, declaration);
    stmt->name = expect_name(parser);
    if (!accept_char(parser, ','))
        return;
    declaration->only = accept(parser, "only :");
    if (*parser->at || !declaration->only)
        parse_generic_specs(parser, &declaration->entities);
}

void parse_import(Parser *parser, Stmt *stmt)
{
    if (accept_char(parser, ',')) {
        stmt->name = expect_name(parser);
        accept_char(parser, ':');
    } else {
        accept(parser, "::");
    }
    if (*parser->at)
        parse_generic_specs(parser, &stmt->declaration->entities);
}

void parse_implicit_none(Parser *parser, Stmt *stmt)
{
    if (accept_char(parser, '(') && !accept_char(parser, ')')) {
        parse_generic_specs(parser, &stmt->declaration->entities);
        expect(parser, ")");
    }
}

// Counts from 0 for `a`. A `$` counts as the letter after `z`.
static int parse_letter(Parser *parser)
{
    const char letter = to_lower(*parser->at);
    if (!is_letter(letter) && letter != '$')
        fail_expected(parser, "a letter");
    advance_to(parser, parser->at + 1);
    return letter == '$' ? 'z' - 'a' + 1 : letter - 'a';
}

void parse_implicit(Parser *parser, Stmt *stmt)
{
    do {
        Group group = {.type = parse_implicit_type(parser)};
        expect(parser, "(");
        do {
            const int first = parse_letter(parser), last = accept_char(parser, '-') ? parse_letter(parser) : first;
            for (int letter = first; letter <= last; letter++)
                group.letters |= UINT32_C(1) << letter;
        } while (accept_char(parser, ','));
        expect(parser, ")");
        VEC_PUSH(parser->arena, &stmt->declaration->groups, group);
    } while (accept_char(parser, ','));
}

void parse_named_groups(Parser *parser, Stmt *stmt)
{
    do {
        Group group = {0};
        if (accept_char(parser, '/')) {
            group.name = accept_name(parser);
            expect(parser, "/");
        }
        if (!group.name && stmt->kind == STMT_NAMELIST)
            fail_expected(parser, "the name of a group between slashes");
        do {
            Entity entity = parse_array_name(parser);
            add_entity(parser, &group.entities, &entity);
        } while (accept_char(parser, ',') && *parser->at != '/');
        VEC_PUSH(parser->arena, &stmt->declaration->groups, group);
    } while (*parser->at == '/');
}

void parse_equivalence(Parser *parser, Stmt *stmt)
{
    do {
        expect(parser, "(");
        VEC_PUSH(parser->arena, &stmt->declaration->groups, (Group){.objects = parse_list(parser, parse_designator)});
        expect(parser, ")");
    } while (accept_char(parser, ','));
}

void parse_data(Parser *parser, Stmt *stmt)
{
    do {
        Group group = {.objects = parse_list(parser, parse_primary)};
        group.values = parse_data_values(parser);
        VEC_PUSH(parser->arena, &stmt->declaration->groups, group);
    } while (accept_char(parser, ',') || *parser->at);
}
