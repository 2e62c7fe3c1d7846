// The statements that open and fill derived types, enumerations and interface blocks.
#include "parse/parser.h"

void parse_type_definition(Parser *parser, Stmt *stmt)
{
    open_stmt(parser, stmt);
    parse_attributes(parser, stmt->declaration);
    stmt->name = expect_name(parser);
    if (accept_char(parser, '(')) {
        parse_generic_specs(parser, &stmt->declaration->entities);
        expect(parser, ")");
    }
}

// Within another structure, the names of fields may follow, or stand in place of, the name. They are declared by a
// statement of their own, which follows the definition.
void parse_structure(Parser *parser, Stmt *stmt)
{
    parser->tree->has_structures = true;
    stmt->declaration->attributes = ATTR_SEQUENCE;
    if (accept_char(parser, '/')) {
        stmt->name = expect_name(parser);
        expect(parser, "/");
    } else {
        stmt->name = name_of(arena_format(parser->arena, "%%structure%u", stmt->span.begin));
    }
    if (*parser->at) {
        Stmt *fields = new_stmt(parser, STMT_DECLARE, parser->at);
        const TypeSpec type = {.keyword = SPEC_TYPE, .name = stmt->name};
        fields->declaration->type = arena_copy(parser->arena, &type, sizeof type);
        parse_entities(parser, &fields->declaration->entities, &(Entity){0});
        add_stmt(parser, fields, PART_SPECIFICATION);
    }
    open_stmt(parser, stmt);
    top_frame(parser)->end_word = "structure";
}

void parse_enum(Parser *parser, Stmt *stmt)
{
    open_stmt(parser, stmt);
    expect(parser, ",");
    expect(parser, "bind");
    parse_binding_label(parser);
}

void parse_interface(Parser *parser, Stmt *stmt)
{
    open_stmt(parser, stmt);
    if (*parser->at)
        stmt->name = parse_generic_spec(parser);
}

void parse_abstract_interface(Parser *parser, Stmt *stmt)
{
    open_stmt(parser, stmt);
    stmt->declaration->attributes = ATTR_ABSTRACT;
}

void parse_generic(Parser *parser, Stmt *stmt)
{
    parse_attributes(parser, stmt->declaration);
    stmt->name = parse_generic_spec(parser);
    expect(parser, "=>");
    parse_generic_specs(parser, &stmt->declaration->entities);
}

void parse_final(Parser *parser, Stmt *stmt)
{
    accept(parser, "::");
    parse_generic_specs(parser, &stmt->declaration->entities);
}

void parse_procedure(Parser *parser, Stmt *stmt)
{
    Declaration *declaration = stmt->declaration;
    declaration->type = parse_procedure_interface(parser, parser->source->clean + stmt->span.begin);
    const Entity defaults = parse_attributes(parser, declaration);
    if (top_frame_is(parser, STMT_TYPE) && top_frame(parser)->after_contains) {
        stmt->kind = STMT_BINDING;
        parse_generic_specs(parser, &declaration->entities);
    } else {
        parse_entities(parser, &declaration->entities, &defaults);
    }
}

void parse_definition_member(Parser *parser, Stmt *definition)
{
    EntityVec *entities = &definition->declaration->entities;
    if (definition->kind == STMT_ENUM) {
        if (!accept(parser, "enumerator"))
            fail_expected(parser, "'enumerator' or 'end enum'");
        accept(parser, "::");
        parse_entities(parser, entities, &(Entity){0});
    } else {
        if (!accept(parser, "module procedure") && !accept(parser, "procedure"))
            fail_expected(parser, "a procedure or 'end interface'");
        accept(parser, "::");
        parse_generic_specs(parser, entities);
    }
}
