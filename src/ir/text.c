#include "ir/text.h"

#include "ir/text_fields.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// An expression of this size gets a number and is written once, since a shared graph can be a huge tree.
enum { STORED_SHARING_SIZE = 24, DUMP_SHARING_SIZE = 500, MAX_INDENTATION = 40 };

// What is numbered afresh in each procedure and region.
typedef struct Numbering {
    Map vars, labels, expressions, carried_lines;
} Numbering;

typedef struct Printer {
    Text *text;
    Arena arena;
    bool is_dump;
    int depth;
    Name file;            // locations leave it out
    Diagnostics *sources; // or NULL
    Numbering numbering;
    IrVarVec statics;
    Map is_listed; // in `statics`
} Printer;

static void print_fields(Printer *printer, const Field *fields, const void *record, bool carries_line);

static void print_name(Printer *printer, Name name)
{
    size_t length = 0;
    while (ir_is_word_character(name[length]))
        length++;
    if (length && !name[length] && !isdigit((unsigned char)name[0]))
        text_append(printer->text, name, length);
    else
        text_add_c_string(printer->text, name, strlen(name));
}

// Numbers keys from 1 in order of first mention.
static size_t number_of(Printer *printer, Map *numbers, const void *key)
{
    size_t number = (uintptr_t)map_get(numbers, key);
    if (!number) {
        number = numbers->count + 1;
        map_put(&printer->arena, numbers, key, (const void *)(uintptr_t)number);
    }
    return number;
}

static void print_var(Printer *printer, IrVar *var)
{
    if (var->kind != IR_SCALAR && var->kind != IR_OBJECT) {
        if (!map_get(&printer->is_listed, var))
            VEC_PUSH(&printer->arena, &printer->statics, var);
        map_put(&printer->arena, &printer->is_listed, var, var);
        text_add_char(printer->text, '@');
        print_name(printer, var->symbol);
        return;
    }
    const bool is_first_mention = !map_get(&printer->numbering.vars, var);
    const size_t number = number_of(printer, &printer->numbering.vars, var);
    text_add_char(printer->text, '%');
    if (var->name) {
        print_name(printer, var->name);
        text_add_char(printer->text, '.');
    }
    text_format(printer->text, "%zu", printer->is_dump ? var->id : number);
    if (is_first_mention)
        text_format(printer->text, ":%s", var->kind == IR_OBJECT ? "object" : ir_type_words[var->type]);
}

static void print_real(Printer *printer, double value)
{
    if (!isfinite(value)) {
        uint64_t bits = 0;
        memcpy(&bits, &value, sizeof bits);
        text_format(printer->text, "x%" PRIx64, bits);
        return;
    }
    char digits[32];
    snprintf(digits, sizeof digits, "%.15g", value);
    if (strtod(digits, NULL) != value)
        snprintf(digits, sizeof digits, "%.17g", value);
    text_add(printer->text, digits);
}

// What an operation holds besides its operands. A type is written only where the operands do not give it.
static void print_attributes(Printer *printer, const IrExpr *expr)
{
    Text *text = printer->text;
    if (expr->op == IR_LOAD || expr->op == IR_CONVERT || expr->op == IR_BITCAST || expr->op == IR_MATH)
        text_format(text, ":%s", ir_type_words[expr->type]);
    if (expr->op == IR_INQUIRY)
        text_format(text, ":%s", ir_inquiry_words[expr->integer]);
    if (expr->op == IR_FIELD || expr->op == IR_DESCRIPTOR)
        text_format(text, ":%" PRId64 ":%" PRId64, expr->integer, expr->bytes);
    if (expr->owner)
        text_format(text, "^%" PRId32, expr->owner);
    if (expr->is_pointer)
        text_add_char(text, '*');
    if (expr->name) {
        text_add_char(text, ':');
        print_name(printer, expr->name);
    }
}

static void print_expr(Printer *printer, const IrExpr *expr);

static void print_operation(Printer *printer, const IrExpr *expr)
{
    Text *text = printer->text;
    if (expr->size >= (printer->is_dump ? DUMP_SHARING_SIZE : STORED_SHARING_SIZE)) {
        const bool was_written = map_get(&printer->numbering.expressions, expr);
        text_format(text, "#%zu", number_of(printer, &printer->numbering.expressions, expr));
        if (was_written)
            return;
    }
    text_add_char(text, '(');
    text_add(text, ir_op_words[expr->op]);
    print_attributes(printer, expr);
    for (int i = 0; i < expr->operand_count; i++) {
        text_add_char(text, ' ');
        print_expr(printer, expr->operands[i]);
    }
    text_add_char(text, ')');
}

static void print_expr(Printer *printer, const IrExpr *expr)
{
    switch (expr->op) {
    case IR_INTEGER:
        text_format(printer->text, "%" PRId64 ":%s", expr->integer, ir_type_words[expr->type]);
        break;
    case IR_REAL:
        print_real(printer, expr->real);
        text_format(printer->text, ":%s", ir_type_words[expr->type]);
        break;
    case IR_ADDRESS:
        text_add_char(printer->text, '&');
        print_var(printer, expr->var);
        break;
    case IR_READ:
        print_var(printer, expr->var);
        break;
    default:
        print_operation(printer, expr);
    }
}

static void print_location(Printer *printer, Location where, bool carries_line)
{
    if (!printer->is_dump && where.file != printer->file) {
        text_add_c_string(printer->text, where.file, where.file ? strlen(where.file) : 0);
        text_add_char(printer->text, ':');
    }
    text_format(printer->text, "%u:%u", where.line, where.column);
    const char *line = carries_line && printer->sources ? diag_source_line(printer->sources, where) : NULL;
    if (line && !map_get(&printer->numbering.carried_lines, line)) {
        map_put(&printer->arena, &printer->numbering.carried_lines, line, line);
        text_add_char(printer->text, ':');
        text_add_c_string(printer->text, line, strlen(line));
    }
}

static void indent(Printer *printer)
{
    for (int i = 0; i < printer->depth && i < MAX_INDENTATION; i++)
        text_add(printer->text, "  ");
}

static void print_statements(Printer *printer, const IrBlock *block)
{
    for (size_t i = 0; i < block->count; i++) {
        const IrStmt *statement = block->items[i];
        indent(printer);
        text_add(printer->text, ir_statement_words[statement->kind]);
        print_fields(printer, ir_statement_fields, statement, statement->kind == IR_CALL);
        text_add_char(printer->text, '\n');
    }
}

static void print_block(Printer *printer, const IrBlock *block)
{
    text_add(printer->text, "{\n");
    printer->depth++;
    print_statements(printer, block);
    printer->depth--;
    indent(printer);
    text_add_char(printer->text, '}');
}

static void print_data(Printer *printer, const IrVar *var)
{
    static const char digits[] = "0123456789abcdef";
    const unsigned char *bytes = var->data;
    for (int64_t i = 0; i < var->bytes; i++) {
        text_add_char(printer->text, digits[bytes[i] / 16]);
        text_add_char(printer->text, digits[bytes[i] % 16]);
    }
}

static void print_value(Printer *printer, const Field *field, const void *value, bool carries_line)
{
    Text *text = printer->text;
    switch (field->kind) {
    case FIELD_FLAG:
        break;
    case FIELD_NUMBER:
        text_format(text, "%u", *(const unsigned *)value);
        break;
    case FIELD_SIZE:
        text_format(text, "%" PRId64, *(const int64_t *)value);
        break;
    case FIELD_CHOICE:
        text_add(text, field->words[*(const unsigned *)value]);
        break;
    case FIELD_NAME:
        print_name(printer, *(const Name *)value);
        break;
    case FIELD_LOCATION:
        print_location(printer, *(const Location *)value, carries_line);
        break;
    case FIELD_LABEL: {
        const uintptr_t label = *(const uint32_t *)value;
        text_format(text, "%zu",
                    printer->is_dump ? label : number_of(printer, &printer->numbering.labels, (const void *)label));
        break;
    }
    case FIELD_VAR:
        print_var(printer, *(IrVar *const *)value);
        break;
    case FIELD_EXPR:
        print_expr(printer, *(IrExpr *const *)value);
        break;
    case FIELD_BLOCK:
        print_block(printer, value);
        break;
    case FIELD_DATA:
        print_data(printer, (const IrVar *)((const char *)value - field->offset));
        break;
    case FIELD_RECORD:
        text_add_char(text, '{');
        print_fields(printer, field->fields, value, false);
        text_add_char(text, '}');
        break;
    }
}

static bool is_zero(const char *bytes, size_t count)
{
    while (count && !bytes[count - 1])
        count--;
    return !count;
}

// Whether the field would read back the same if it were left out.
static bool is_absent(const Field *field, const char *value)
{
    if (field->shape == SHAPE_VECTOR || field->kind == FIELD_BLOCK)
        return is_zero(value + offsetof(RawVec, count), sizeof(size_t));
    if (field->kind != FIELD_RECORD || field->shape == SHAPE_ARRAY)
        return is_zero(value, field->bytes);
    for (const Field *inner = field->fields; inner->key; inner++) // not as bytes, which include padding
        if (!is_absent(inner, value + inner->offset))
            return false;
    return true;
}

static void print_list(Printer *printer, const Field *field, const char *value)
{
    const char *items = value;
    size_t count = field->bytes / field->item_bytes;
    if (field->shape == SHAPE_VECTOR) {
        RawVec vector;
        memcpy(&vector, value, sizeof vector);
        items = vector.items;
        count = vector.count;
    } else {
        while (is_zero(items + (count - 1) * field->item_bytes, field->item_bytes))
            count--;
    }
    text_add_char(printer->text, '[');
    for (size_t i = 0; i < count; i++) {
        if (i)
            text_add_char(printer->text, ' ');
        print_value(printer, field, items + i * field->item_bytes, false);
    }
    text_add_char(printer->text, ']');
}

static void print_fields(Printer *printer, const Field *fields, const void *record, bool carries_line)
{
    for (const Field *field = fields; field->key; field++) {
        const char *value = (const char *)record + field->offset;
        if (is_absent(field, value))
            continue;
        if (printer->text->data[printer->text->length - 1] != '{')
            text_add_char(printer->text, ' ');
        text_add(printer->text, field->key);
        if (field->kind != FIELD_FLAG)
            text_add_char(printer->text, '=');
        if (field->shape == SHAPE_SINGLE)
            print_value(printer, field, value, carries_line);
        else
            print_list(printer, field, value);
    }
}

// The length in front lets the reader step over what the link does not need.
static void print_definition(Printer *printer, const char *word, Name symbol, const Field *fields, const void *record)
{
    Text *outer = printer->text, definition = {0};
    printer->text = &definition;
    printer->numbering = (Numbering){0};
    text_add_char(&definition, '{');
    print_fields(printer, fields, record, true);
    text_add(&definition, "}\n");
    printer->text = outer;
    text_format(outer, "%s ", word);
    print_name(printer, symbol);
    text_format(outer, " %zu %s", definition.length, definition.data);
    text_free(&definition);
}

static void print_line(Printer *printer, const char *word, const Field *fields, const void *record)
{
    text_add(printer->text, word);
    print_fields(printer, fields, record, false);
    text_add_char(printer->text, '\n');
}

void ir_print_unit(Text *text, const IrUnit *unit, Diagnostics *sources)
{
    Text definitions = {0}, contents = {0};
    Printer printer = {.text = &definitions, .file = unit->file, .sources = sources};
    for (size_t i = 0; i < unit->procedures.count; i++) {
        const IrProcedure *procedure = unit->procedures.items[i];
        print_definition(&printer, "procedure", procedure->symbol, ir_procedure_fields, procedure);
    }
    for (size_t i = 0; i < unit->regions.count; i++)
        print_definition(&printer, "region", unit->regions.items[i]->symbol, ir_region_fields, unit->regions.items[i]);
    printer.text = &contents;
    print_line(&printer, "unit", ir_unit_fields, unit);
    VEC_EACH (var, &printer.statics)
        print_line(&printer, "static", ir_static_fields, *var);
    text_append(&contents, definitions.data, definitions.length);
    text_format(text, IR_TEXT_MAGIC "%d %zu %016" PRIx64 "\n", IR_FORMAT_VERSION, contents.length,
                hash_bytes(contents.data, contents.length));
    text_append(text, contents.data, contents.length);
    text_free(&definitions);
    text_free(&contents);
    arena_free(&printer.arena);
}

void ir_print_block(Text *text, const IrBlock *block)
{
    Printer printer = {.text = text, .is_dump = true};
    print_statements(&printer, block);
    arena_free(&printer.arena);
}

void ir_print_expr(Text *text, const IrExpr *expr)
{
    Printer printer = {.text = text, .is_dump = true};
    print_expr(&printer, expr);
    arena_free(&printer.arena);
}
