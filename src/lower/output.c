#include "lower/output.h"

#include "abi/log.h"
#include "lower/designator.h"
#include "lower/expression.h"

#include <string.h>

enum { MAX_PRINTED_ITEMS = 1024, MAX_UNROLLED_ITEMS = 64, STANDARD_ERROR = 0, STANDARD_OUTPUT = 6 };

// The text of a scalar character constant, or NULL.
static Name constant_text(const Term *term)
{
    if (term->kind != TERM_CONSTANT || term->type.category != TYPE_CHARACTER || term->rank)
        return NULL;
    const char *text = term->constant.byte_count ? (const char *)term->constant.bytes : "";
    return name_intern(text, strnlen(text, (size_t)term->constant.byte_count));
}

static int64_t item_count(Lowering *self, IrExpr *count)
{
    int64_t constant;
    if (!ir_is_integer(count, &constant))
        refuse(self, "the number of items printed must be a constant in device code: print them in a loop");
    if (constant > MAX_PRINTED_ITEMS)
        refuse(self, "device code can print at most %d items at once", MAX_PRINTED_ITEMS);
    return constant;
}

static void add_value(Lowering *self, IrStmt *print, const Value *value);

static void add_scalar(Lowering *self, IrStmt *print, const Value *value)
{
    item_count(self, i64(self, (int64_t)print->items.count + 1));
    if (type_is_simple(value->type)) {
        VEC_PUSH(self->arena, &print->items, (IrPrintItem){.value = keep(self, value_read(self, value))});
    } else if (value->type.category == TYPE_CHARACTER) {
        IrExpr *address = keep(self, value->base);
        VEC_PUSH(self->arena, &print->items, (IrPrintItem){address, .length = keep(self, element_bytes(self, value))});
    } else if (value->type.category == TYPE_DERIVED && !value->type.is_class) {
        VEC_EACH (component, &derived_complete(value->type.derived)->components) {
            const Variable part = component_of(self, value, *component);
            if (part.descriptor)
                refuse(self, "the pointer or allocatable component '%s' cannot be printed", (*component)->name);
            add_value(self, print, &part.value);
        }
    } else {
        refuse(self, "a polymorphic object cannot be printed in device code");
    }
}

// One item, for a contiguous copy of an array of numbers or logicals.
static void add_array(Lowering *self, IrStmt *print, const Value *array)
{
    const bool is_logical = array->type.category == TYPE_LOGICAL;
    const Value copy = value_temporary(self, is_logical ? type_of(TYPE_LOGICAL, 4) : array->type, NULL, array->rank,
                                       value_extents(self, array));
    value_copy_all(self, &copy, array);
    VEC_PUSH(self->arena, &print->items,
             (IrPrintItem){copy.base, keep(self, value_count(self, &copy)),
                           is_logical ? IR_BOOL : stored_type(self, array->type)});
}

static void add_value(Lowering *self, IrStmt *print, const Value *value)
{
    int64_t known = 0;
    if (type_is_simple(value->type) &&
        (!ir_is_integer(value_count(self, value), &known) || known > MAX_UNROLLED_ITEMS)) {
        add_array(self, print, value);
        return;
    }
    const int64_t count = item_count(self, value_count(self, value));
    for (int64_t position = 0; position < count; position++) {
        IrExpr *indices[MAX_RANK];
        int64_t rest = position;
        for (int d = 0; d < value->rank; d++) {
            const int64_t extent = value->shape->extents[d]->integer;
            indices[d] = i64(self, rest % extent);
            rest /= extent;
        }
        const Value element = value_element(self, value, indices);
        add_scalar(self, print, &element);
    }
}

static void add_items(Lowering *self, IrStmt *print, const ExprVec *items);

static void add_implied_do(Lowering *self, IrStmt *print, const Expr *loop)
{
    Symbol *index = resolve_name(self->scope, loop->name, loop->where);
    IrExpr *first = lower_index(self, resolve_expr(self->scope, loop->left));
    IrExpr *last = lower_index(self, resolve_expr(self->scope, loop->right));
    IrExpr *step = loop->step ? lower_index(self, resolve_expr(self->scope, loop->step)) : i64(self, 1);
    IrExpr *count = count_steps(self, first, last, step);
    if (!ir_is_integer(count, NULL) && loop->items.count == 1) {
        Expr *array = arena_copy(self->arena, &(Expr){EXPR_ARRAY, .where = loop->where}, sizeof *array);
        VEC_PUSH(self->arena, &array->items, arena_copy(self->arena, loop, sizeof *loop));
        const Value values = lower_value(self, resolve_expr(self->scope, array));
        add_value(self, print, &values);
        return;
    }
    const int64_t trips = item_count(self, count);
    for (int64_t trip = 0; trip < trips; trip++) {
        IrExpr *value = add(self, first, multiply(self, i64(self, trip), step));
        Frame frame;
        frame_open(self, &frame, NULL);
        value = ir_convert(self->ir, stored_type(self, index->type), value);
        variable_bind(self, index, (Variable){.value = value_computed(index->type, value)});
        const size_t before = print->items.count;
        add_items(self, print, &loop->items);
        frame_close(self, &frame);
        if (print->items.count == before)
            break;
    }
}

static void add_items(Lowering *self, IrStmt *print, const ExprVec *items)
{
    VEC_EACH (item, items) {
        if ((*item)->kind == EXPR_IMPLIED_DO) {
            add_implied_do(self, print, *item);
        } else {
            const Value value = lower_value(self, resolve_expr(self->scope, *item));
            add_value(self, print, &value);
        }
    }
}

typedef struct FormatSearch {
    int64_t label;
    const Stmt *found;
} FormatSearch;

static bool note_format(void *context, const Stmt *stmt)
{
    FormatSearch *search = context;
    if (stmt->kind == STMT_FORMAT && stmt->label == search->label)
        search->found = stmt;
    return !search->found;
}

// NULL for list-directed output.
static Name format_of(Lowering *self, const Expr *format)
{
    if (!format)
        refuse(self, "unformatted output is not supported in device code");
    if (format->kind == EXPR_STAR)
        return NULL;
    const Term *term = resolve_expr(self->scope, format);
    FormatSearch search = {0};
    if (term_integer_value(term, &search.label)) {
        const Visitor visitor = {.stmt = note_format, .context = &search};
        ast_walk_stmts(&visitor, &self->scope->unit->specification);
        ast_walk_stmts(&visitor, &self->scope->unit->body);
    }
    const char *text = search.found
                           ? strchr(source_text(self->arena, self->file->tree->source, search.found->span), '(')
                           : constant_text(term);
    if (!text)
        refuse(self, "a format must be a constant or a format statement in device code");
    return name_of(text);
}

// A program keeps the unit of its log in a module or common block, or passes it down. Any other is taken for a file.
static bool may_be_log(Lowering *self, const Expr *written, const Term *unit)
{
    const Symbol *root = unit->kind == TERM_DESIGNATOR ? unit->designator.symbol
                         : written->kind == EXPR_NAME  ? scope_find(self->scope, written->name, written->where)
                                                       : NULL;
    return root && unit->type.category == TYPE_INTEGER && (root->module || root->is_in_common || root->is_dummy);
}

static void set_unit(Lowering *self, IrStmt *print, const Expr *written)
{
    const Term *unit = written && written->kind != EXPR_STAR ? resolve_expr(self->scope, written) : NULL;
    int64_t number = STANDARD_OUTPUT;
    if (!unit || (term_integer_value(unit, &number) && (number == STANDARD_OUTPUT || number == STANDARD_ERROR)))
        print->is_error = number == STANDARD_ERROR;
    else if (may_be_log(self, written, unit))
        print->value = keep(self, convert_number(self, IR_I32, lower_number(self, unit)));
    else
        refuse(self, "file and internal I/O is not supported in device code, which can write only to unit *, 6 or 0, "
                     "or to a log whose unit is in a module, common block or argument");
}

static void set_advance(Lowering *self, IrStmt *print, const Expr *written)
{
    const Name advance = constant_text(resolve_expr(self->scope, written));
    print->text = print->text ? print->text : name_of(FORMAT_LIKE_A_LIST);
    const char *end = strrchr(print->text, ')');
    if (!advance || !end)
        refuse(self, "'advance=' needs a constant and a whole format in device code");
    if (*advance == 'n' || *advance == 'N')
        print->text = name_of(arena_format(self->arena, "%.*s" WF_NO_ADVANCE, (int)(end - print->text), print->text));
}

void lower_io(Lowering *self, const Stmt *stmt)
{
    if (!strcmp(stmt->name, "flush") && stmt->controls.count == 1)
        return;
    if (strcmp(stmt->name, "print") && strcmp(stmt->name, "write"))
        refuse(self, "the '%s' statement is not supported in device code, whose only I/O is printing", stmt->name);
    VEC_EACH (control, &stmt->controls) {
        const char *keyword = (*control)->keyword;
        if (strcmp(keyword, "unit") && strcmp(keyword, "fmt") && strcmp(keyword, "advance"))
            refuse(self, "the specifier '%s=' is not supported in device code", keyword);
    }
    IrStmt print = {.kind = IR_PRINT};
    set_unit(self, &print, expr_find_keyword(&stmt->controls, "unit"));
    print.text = format_of(self, expr_find_keyword(&stmt->controls, "fmt"));
    if (expr_find_keyword(&stmt->controls, "advance"))
        set_advance(self, &print, expr_find_keyword(&stmt->controls, "advance"));
    add_items(self, &print, &stmt->items);
    ir_emit(&self->out, print);
}

void lower_stop(Lowering *self, const Stmt *stmt)
{
    IrStmt stop = {.kind = IR_STOP, .is_error = stmt->kind == STMT_ERROR_STOP};
    const Term *code = stmt->value ? resolve_expr(self->scope, stmt->value) : NULL;
    if (code && code->type.category != TYPE_CHARACTER) {
        stop.value = convert_number(self, IR_I32, lower_number(self, code));
    } else if (code) {
        stop.text = constant_text(code);
        if (!stop.text) {
            // A message that is only known on the device is printed like any other string.
            IrStmt print = {.kind = IR_PRINT};
            add_items(self, &print, &(ExprVec){.items = (Expr *[]){stmt->value}, .count = 1});
            ir_emit(&self->out, print);
        }
    }
    ir_emit(&self->out, stop);
}
