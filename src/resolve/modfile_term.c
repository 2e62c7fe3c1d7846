// Reads the expressions of a module file: the values of constants, default initialisation, and the bounds and lengths
// of dummies and results. Each is (KIND typespec rank ...).
#include "resolve/modfile.h"
#include "resolve/number.h"

#include <stdlib.h>
#include <string.h>

static void read_real(ModFile *file, mpfr_ptr value, const Sexp *string)
{
    if (mpfr_set_str(value, sexp_string(&file->text, string), 16, MPFR_RNDN))
        sexp_fail(&file->text);
}

static Wide read_integer(ModFile *file, const Sexp *string)
{
    const char *digits = sexp_string(&file->text, string);
    WideBits value = 0;
    for (const char *digit = digits + (*digits == '-'); *digit; digit++)
        value = value * 10 + (unsigned)(*digit - '0');
    return (Wide)(*digits == '-' ? -value : value);
}

// A backslash is doubled, and a character that does not print is \U and eight hexadecimal digits.
static const Term *read_string(ModFile *file, Type type, const Sexp *expression)
{
    enum { CODE_DIGITS = 8 };
    const char *at = sexp_string(&file->text, sexp_at(expression, 4));
    type.length = sexp_integer(&file->text, sexp_at(expression, 3));
    if (type.length < 0 || (size_t)type.length > strlen(at))
        sexp_fail(&file->text);
    unsigned char *bytes;
    const Term *term = constant_new(file->resolver, type, 0, NULL, (Location){0}, &bytes);
    for (int64_t i = 0; i < type.length && *at; i++) {
        unsigned long code = (unsigned char)*at++;
        if (code == '\\' && *at == 'U' && strnlen(at + 1, CODE_DIGITS) == CODE_DIGITS) {
            char digits[CODE_DIGITS + 1] = {0};
            code = strtoul(memcpy(digits, at + 1, CODE_DIGITS), NULL, 16);
            at += 1 + CODE_DIGITS;
        } else if (code == '\\' && *at) {
            at++;
        }
        store_integer(bytes + i * type.kind, type.kind, code);
    }
    return term;
}

static const Term *read_constant(ModFile *file, Type type, const Sexp *expression)
{
    if (type.category == TYPE_CHARACTER)
        return read_string(file, type, expression);
    if (!type.kind)
        sexp_fail(&file->text);
    const Sexp *value = sexp_at(expression, 3);
    unsigned char *bytes;
    const Term *term = constant_new(file->resolver, type, 0, NULL, (Location){0}, &bytes);
    if (type.category == TYPE_INTEGER || type.category == TYPE_LOGICAL) {
        store_integer(bytes, type.kind,
                      type.category == TYPE_INTEGER ? read_integer(file, value) : sexp_integer(&file->text, value));
        return term;
    }
    const int64_t part_bytes = type_alignment(type);
    for (int64_t part = 0; part < type_bytes(type) / part_bytes; part++) {
        REAL(number);
        read_real(file, number, sexp_at(expression, 3 + (size_t)part));
        store_real(bytes + part * part_bytes, type.kind, number);
    }
    return term;
}

// Each item is (value iterator), and an implied do has its body as the value.
static const Term *read_array(ModFile *file, Type type, const Sexp *expression)
{
    Resolver *resolver = file->resolver;
    const Sexp *items = sexp_at(expression, 3), *shape = sexp_at(expression, 4);
    TermVec terms = {0};
    for (size_t i = 0; i < items->count; i++) {
        if (sexp_at(&items->items[i], 1)->count)
            resolve_fail(resolver, (Location){0}, "a declaration in '%s' holds an implied do that is not constant",
                         file->text.path);
        VEC_PUSH(resolver->arena, &terms, modfile_required_term(file, sexp_at(&items->items[i], 0)));
    }
    if (type.category == TYPE_CHARACTER)
        type.length = terms.count ? terms.items[0]->type.length : 0;
    const Term *array = term_array(resolver, &type, &terms, (Location){0});
    if (shape->count < 2)
        return array;
    TermVec extents = {0};
    for (size_t i = 0; i < shape->count; i++)
        VEC_PUSH(resolver->arena, &extents,
                 constant_of_default_integer(resolver, (int64_t)read_integer(file, &shape->items[i]), (Location){0}));
    Actual arguments[] = {{NULL, array}, {NULL, term_array(resolver, NULL, &extents, (Location){0})}};
    return term_intrinsic(resolver, name_of("reshape"), &(ActualVec){.items = arguments, .count = 2}, (Location){0});
}

bool modfile_initialises(const Symbol *component, const Sexp *value)
{
    // gfortran leaves the default value of the component's type here even if it is only an address.
    const bool is_address = component->is_pointer || component->is_allocatable;
    return value->count && !(is_address && sexp_is(sexp_at(value, 0), "STRUCTURE"));
}

static const Term *read_structure(ModFile *file, Type type, const Sexp *expression)
{
    if (!type.derived)
        sexp_fail(&file->text);
    const Sexp *items = sexp_at(expression, 3);
    unsigned char *bytes;
    const Term *term = constant_new(file->resolver, type, 0, NULL, (Location){0}, &bytes);
    for (size_t i = 0; i < items->count && i < type.derived->components.count; i++) {
        const Symbol *component = type.derived->components.items[i];
        const Sexp *value = sexp_at(&items->items[i], 0);
        if (modfile_initialises(component, value))
            constant_store_component(file->resolver, bytes, component, modfile_required_term(file, value));
    }
    return term;
}

// (form rank lower upper stride ... kind ...), where an element has only the lower bounds.
static void add_subscripts(ModFile *file, Term *term, const Sexp *list)
{
    enum { INDEX = 1, RANGE = 2 };
    const int64_t rank = sexp_integer(&file->text, sexp_at(list, 1));
    if (rank < 1 || rank > MAX_RANK)
        sexp_fail(&file->text);
    const size_t width = sexp_is(sexp_at(list, 0), "ELEMENT") ? 1 : 3;
    Subscript *subscripts = ARENA_ARRAY(file->resolver->arena, Subscript, rank);
    for (size_t i = 0; i < (size_t)rank; i++) {
        const int64_t kind = sexp_integer(&file->text, sexp_at(list, 2 + (size_t)rank * width + i));
        const size_t at = 2 + i * width;
        if (kind == RANGE) {
            subscripts[i] =
                (Subscript){SUBSCRIPT_RANGE, modfile_term(file, sexp_at(list, at)),
                            modfile_term(file, sexp_at(list, at + 1)), modfile_term(file, sexp_at(list, at + 2))};
            continue;
        }
        subscripts[i].lower = modfile_required_term(file, sexp_at(list, at));
        subscripts[i].kind = kind == INDEX ? SUBSCRIPT_INDEX : SUBSCRIPT_VECTOR;
        if (subscripts[i].lower->type.category != TYPE_INTEGER || subscripts[i].lower->rank != (kind != INDEX))
            sexp_fail(&file->text);
    }
    designator_add_subscripts(file->resolver, term, subscripts, (int)rank);
}

// (COMPONENT type component), where both are numbers. Those of a class container are no steps of their own.
static void add_component(ModFile *file, Term *term, const Sexp *ref)
{
    const int64_t number = sexp_integer(&file->text, sexp_at(ref, 2));
    const Sexp *type = sexp_at(ref, 1);
    for (int depth = 0; depth < MAX_DEFINITION_DEPTH; depth++) {
        const Sexp *components = sexp_at(modfile_record(file, type), 1);
        for (size_t i = 0; i < components->count; i++) {
            if (sexp_integer(&file->text, sexp_at(&components->items[i], 0)) != number)
                continue;
            const Name name = sexp_string(&file->text, sexp_at(&components->items[i], 1));
            if (strcmp(name, "_data"))
                designator_add_component(file->resolver, term, name);
            return;
        }
        // It belongs to a parent or, after a container, to the declared type: either is the first component's.
        type = sexp_at(sexp_at(sexp_at(components, 0), 2), 1);
    }
    sexp_fail(&file->text);
}

static const Term *read_variable(ModFile *file, const Sexp *expression)
{
    Symbol *symbol = symbol_complete(modfile_required_symbol(file, sexp_at(expression, 3)));
    if (symbol->kind != SYMBOL_VARIABLE && symbol->kind != SYMBOL_CONSTANT)
        resolve_fail(file->resolver, (Location){0}, "'%s' cannot be used as a value", symbol->name);
    Term *term = designator_new(file->resolver, symbol, symbol->name, (Location){0});
    const Sexp *refs = sexp_at(expression, 4);
    for (size_t i = 0; i < refs->count; i++) {
        const Sexp *ref = &refs->items[i], *word = sexp_at(ref, 0);
        if (sexp_is(word, "COMPONENT"))
            add_component(file, term, ref);
        else if (sexp_is(word, "SUBSTRING"))
            designator_add_substring(file->resolver, term, modfile_term(file, sexp_at(ref, 1)),
                                     modfile_term(file, sexp_at(ref, 2)));
        else if (sexp_is(word, "INQUIRY"))
            designator_add_component(file->resolver, term,
                                     name_of(sexp_has(ref, "RE")   ? "re"
                                             : sexp_has(ref, "IM") ? "im"
                                                                   : "len"));
        else if (!sexp_is(sexp_at(sexp_at(ref, 1), 0), "FULL"))
            add_subscripts(file, term, sexp_at(ref, 1));
    }
    return designator_finish(file->resolver, term);
}

static const Term *read_operation(ModFile *file, const Sexp *expression)
{
    static const struct {
        const char *word;
        Operator op;
        bool is_unary;
    } rows[] = {
        {"UPLUS", OP_ADD, true},      {"UMINUS", OP_SUBTRACT, true}, {"NOT", OP_NOT, true},
        {"PLUS", OP_ADD, false},      {"MINUS", OP_SUBTRACT, false}, {"TIMES", OP_MULTIPLY, false},
        {"DIVIDE", OP_DIVIDE, false}, {"POWER", OP_POWER, false},    {"CONCAT", OP_CONCAT, false},
        {"AND", OP_AND, false},       {"OR", OP_OR, false},          {"EQV", OP_EQV, false},
        {"NEQV", OP_NEQV, false},     {"EQ", OP_EQ, false},          {"EQ_SIGN", OP_EQ, false},
        {"NE", OP_NE, false},         {"NE_SIGN", OP_NE, false},     {"GT", OP_GT, false},
        {"GT_SIGN", OP_GT, false},    {"GE", OP_GE, false},          {"GE_SIGN", OP_GE, false},
        {"LT", OP_LT, false},         {"LT_SIGN", OP_LT, false},     {"LE", OP_LE, false},
        {"LE_SIGN", OP_LE, false},
    };
    const Term *first = modfile_required_term(file, sexp_at(expression, 4));
    if (sexp_is(sexp_at(expression, 3), "PARENTHESES"))
        return term_parenthesise(file->resolver, first);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (sexp_is(sexp_at(expression, 3), rows[i].word))
            return term_operate(file->resolver, rows[i].op, rows[i].is_unary ? NULL : first,
                                rows[i].is_unary ? first : modfile_required_term(file, sexp_at(expression, 5)),
                                (Location){0});
    sexp_fail(&file->text);
}

// (FUNCTION typespec rank symbol ((keyword value)...) name 1 specific) or (... name 0 intrinsic)
static const Term *read_call(ModFile *file, Type type, const Sexp *expression)
{
    Resolver *resolver = file->resolver;
    const Sexp *items = sexp_at(expression, 4), *form = sexp_at(expression, 6);
    ActualVec actuals = {0};
    for (size_t i = 0; i < items->count; i++)
        VEC_PUSH(resolver->arena, &actuals, (Actual){.value = modfile_term(file, sexp_at(&items->items[i], 1))});
    const int64_t resolution = sexp_integer(&file->text, form);
    Symbol *callee = modfile_required_symbol(file, sexp_at(expression, resolution == 1 ? 7 : 3));
    if (resolution == 0) {
        const bool converts = !strncmp(callee->name, "__convert_", strlen("__convert_"));
        if (converts && actuals.count && actuals.items[0].value)
            return term_convert(resolver, actuals.items[0].value, type);
        return term_convert(resolver, term_intrinsic(resolver, callee->name, &actuals, (Location){0}), type);
    }
    if (resolution != 1 || symbol_complete(callee)->kind != SYMBOL_PROCEDURE)
        resolve_fail(resolver, (Location){0}, "a declaration in '%s' calls a type-bound function", file->text.path);
    return term_call(resolver, &(CallRequest){.procedure = callee, .actuals = &actuals});
}

static const Term *read_by_kind(ModFile *file, const Sexp *expression)
{
    const Sexp *kind = sexp_at(expression, 0);
    if (sexp_is(kind, "NULL"))
        return term_new(file->resolver, TERM_NULL, type_of(TYPE_NONE, 0), (Location){0});
    if (sexp_is(kind, "VARIABLE"))
        return read_variable(file, expression);
    if (sexp_is(kind, "OP"))
        return read_operation(file, expression);
    const Type type = modfile_type(file, sexp_at(expression, 1));
    if (sexp_is(kind, "CONSTANT"))
        return read_constant(file, type, expression);
    if (sexp_is(kind, "ARRAY"))
        return read_array(file, type, expression);
    if (sexp_is(kind, "STRUCTURE"))
        return read_structure(file, type, expression);
    if (sexp_is(kind, "FUNCTION"))
        return read_call(file, type, expression);
    resolve_fail(file->resolver, (Location){0}, "'%s' holds a kind of expression that is not supported",
                 file->text.path);
}

const Term *modfile_required_term(ModFile *file, const Sexp *expression)
{
    if (!expression->count)
        sexp_fail(&file->text);
    resolver_descend(file->resolver, (Location){0});
    const Term *term = read_by_kind(file, expression);
    resolver_ascend(file->resolver);
    return term;
}

const Term *modfile_term(ModFile *file, const Sexp *expression)
{
    return expression->count ? modfile_required_term(file, expression) : NULL;
}
