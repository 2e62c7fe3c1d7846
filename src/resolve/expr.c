// Literals, operators and assignments.
#include "resolve/names.h"
#include "resolve/number.h"

#include <ctype.h>
#include <string.h>

static Type literal_type(Scope *scope, const Expr *literal, TypeCategory category)
{
    Type type = resolver_default_type(scope->resolver, category);
    if (literal->left) {
        type.kind = (int)resolve_constant_integer(scope, literal->left);
        type_check_kind(scope->resolver, type, literal->where);
    }
    return type;
}

static const Term *resolve_digits(Scope *scope, const Expr *literal, Type type, unsigned radix)
{
    WideBits value = 0;
    for (const char *digit = literal->name; *digit; digit++)
        value = value * radix + (unsigned)(isdigit((unsigned char)*digit) ? *digit - '0' : tolower(*digit) - 'a' + 10);
    // nvfortran gives a large literal the kind that it needs.
    if (literal->kind == EXPR_INTEGER && !literal->left && value > INT32_MAX && value <= INT64_MAX &&
        !scope->resolver->options.wraps_literals)
        type.kind = sizeof(int64_t);
    unsigned char *bytes;
    const Term *term = constant_new(scope->resolver, type, 0, NULL, literal->where, &bytes);
    store_integer(bytes, (int)type_bytes(type), (Wide)value);
    return term;
}

static const Term *resolve_real(Scope *scope, const Expr *literal)
{
    Resolver *resolver = scope->resolver;
    Type type = literal_type(scope, literal, TYPE_REAL);
    char *text = arena_string(resolver->arena, literal->name, strlen(literal->name));
    char *exponent = strpbrk(text, "dq");
    if (exponent) {
        type.kind = *exponent == 'd' ? resolver->options.double_kind : 16;
        *exponent = 'e';
    }
    REAL(value);
    mpfr_strtofr(value, text, NULL, 10, MPFR_RNDN);
    unsigned char *bytes;
    const Term *term = constant_new(resolver, type, 0, NULL, literal->where, &bytes);
    store_real(bytes, type.kind, value);
    return term;
}

static const Term *resolve_complex(Scope *scope, const Expr *literal)
{
    Resolver *resolver = scope->resolver;
    const Term *real = resolve_operand(scope, literal->left), *imaginary = resolve_operand(scope, literal->right);
    Type part = type_common(real->type, imaginary->type);
    if (part.category != TYPE_REAL)
        part = resolver_default_type(resolver, TYPE_REAL);
    Actual parts[] = {
        {NULL, real}, {NULL, imaginary}, {NULL, constant_of_default_integer(resolver, part.kind, literal->where)}};
    const ActualVec actuals = {parts, COUNT_OF(parts), COUNT_OF(parts)};
    return term_intrinsic(resolver, name_of("cmplx"), &actuals, literal->where);
}

static Name operator_generic(Arena *arena, Operator op, Name name)
{
    return name_of(arena_format(arena, "operator(%s)", op == OP_DEFINED ? name : operator_spelling(op)));
}

// An intrinsic or defined operation on terms; `left` is NULL if it is unary. `name` is ".op." for OP_DEFINED.
static const Term *resolve_operation(Scope *scope, Operator op, Name name, const Term *left, const Term *right,
                                     Location where)
{
    Resolver *resolver = scope->resolver;
    if (operator_applies(op, left, right))
        return term_operate(resolver, op, left, right, where);
    Actual operands[] = {{NULL, left}, {NULL, right}};
    const ActualVec actuals = {.items = left ? operands : operands + 1, .count = left ? 2 : 1};
    const Name generic = operator_generic(resolver->arena, op, name);
    const Term *call = resolve_defined(scope, generic, &actuals, where);
    if (call)
        return call;
    // nvfortran compares logicals with == and /=.
    if ((op == OP_EQ || op == OP_NE) && operator_applies(OP_EQV, left, right))
        return term_operate(resolver, op == OP_EQ ? OP_EQV : OP_NEQV, left, right, where);
    resolve_fail(resolver, where, "there is no %s for %s%s%s", generic,
                 left ? type_spelling(resolver->arena, left->type) : "", left ? " and " : "",
                 type_spelling(resolver->arena, right->type));
}

static const Term *resolve_operator(Scope *scope, const Expr *expr)
{
    const bool is_binary = expr->kind == EXPR_BINARY;
    const Term *left = is_binary ? resolve_operand(scope, expr->left) : NULL;
    const Term *right = resolve_operand(scope, is_binary ? expr->right : expr->left);
    return resolve_operation(scope, expr->op, expr->name, left, right, expr->where);
}

static const Term *resolve_by_kind(Scope *scope, const Expr *expr)
{
    Resolver *resolver = scope->resolver;
    switch (expr->kind) {
    case EXPR_INTEGER:
        return resolve_digits(scope, expr, literal_type(scope, expr, TYPE_INTEGER), 10);
    case EXPR_BOZ:
        return resolve_digits(scope, expr, type_of(TYPE_BOZ, 0), expr->radix);
    case EXPR_REAL:
        return resolve_real(scope, expr);
    case EXPR_COMPLEX:
        return resolve_complex(scope, expr);
    case EXPR_LOGICAL:
        return constant_of_integer(resolver, literal_type(scope, expr, TYPE_LOGICAL), expr->truth, expr->where);
    case EXPR_STRING:
        return constant_of_string(resolver, literal_type(scope, expr, TYPE_CHARACTER).kind, expr->name, expr->length,
                                  expr->where);
    case EXPR_NAME:
    case EXPR_APPLY:
    case EXPR_COMPONENT:
    case EXPR_COINDEX:
        return resolve_reference(scope, expr);
    case EXPR_UNARY:
    case EXPR_BINARY:
        return resolve_operator(scope, expr);
    case EXPR_PAREN:
        return term_parenthesise(resolver, resolve_operand(scope, expr->left));
    case EXPR_ARRAY:
        return resolve_array(scope, expr);
    default:
        resolve_fail(resolver, expr->where, "an expression is needed here");
    }
}

const Term *resolve_operand(Scope *scope, const Expr *expr)
{
    resolver_descend(scope->resolver, expr->where);
    const Term *term = resolve_by_kind(scope, expr);
    resolver_ascend(scope->resolver);
    return term;
}

const Term *resolve_expr(Scope *scope, const Expr *expr)
{
    Resolver *resolver = scope->resolver;
    if (!resolver->expression_depth) {
        resolver->where = expr->where;
        resolver->iterations_left = MAX_UNROLLED_ITERATIONS;
    }
    return resolve_operand(scope, expr);
}

const Term *resolve_integer(Scope *scope, const Expr *expr, int rank)
{
    if (!expr)
        return NULL;
    const Term *term = resolve_expr(scope, expr);
    // gfortran takes a real subscript, with a warning.
    if (term->type.category == TYPE_REAL)
        term = term_convert(scope->resolver, term, resolver_default_type(scope->resolver, TYPE_INTEGER));
    if (term->type.category != TYPE_INTEGER || term->rank > rank || term->rank < 0)
        resolve_fail(scope->resolver, expr->where, "%s is needed here",
                     rank ? "an integer or a vector of them" : "an integer");
    return term;
}

const Term *resolve_convert(Scope *scope, const Term *term, Type type)
{
    return term_convert(scope->resolver, term, type);
}

static bool defines_statement_function(Scope *scope, const Stmt *stmt)
{
    if (stmt->kind != STMT_STATEMENT_FUNCTION && !stmt->may_define_function)
        return false;
    const Name name = expr_root(stmt->target)->name;
    const Symbol *symbol = lookup_symbol(scope, name, stmt->where);
    return symbol && symbol->owner && !symbol->source->written.shape &&
           scope_facts(symbol->owner, name)->function_definition == stmt;
}

static bool assigns_intrinsically(Type target, Type value)
{
    if (target.category == TYPE_DERIVED && value.category == TYPE_DERIVED)
        return derived_extends(value.derived, target.derived);
    return target.category == TYPE_ANY || target.category == value.category;
}

Assignment resolve_assignment(Scope *scope, const Stmt *stmt)
{
    Resolver *resolver = scope->resolver;
    if (defines_statement_function(scope, stmt))
        return (Assignment){0};
    const Term *target = resolve_expr(scope, stmt->target), *value = resolve_expr(scope, stmt->value);
    const bool ranks_agree = !value->rank || value->rank == target->rank;
    const bool is_plain = (type_is_numeric(target->type) && type_is_numeric(value->type)) ||
                          (target->type.category == value->type.category && target->type.kind);
    if (!is_plain || !ranks_agree) {
        Actual operands[] = {{NULL, target}, {NULL, term_parenthesise(resolver, value)}};
        const ActualVec actuals = {operands, COUNT_OF(operands), COUNT_OF(operands)};
        const Term *call = resolve_defined(scope, name_of("assignment(=)"), &actuals, stmt->where);
        if (call)
            return (Assignment){.call = call};
    }
    const Term *converted = term_convert(resolver, value, target->type);
    if (target->kind != TERM_CALL &&
        (target->kind != TERM_DESIGNATOR || target->designator.symbol->kind == SYMBOL_CONSTANT))
        resolve_fail(resolver, stmt->where, "only a variable can be assigned to");
    if (!ranks_agree)
        resolve_fail(resolver, stmt->where, "a value of rank %d cannot be assigned to rank %d", value->rank,
                     target->rank);
    if (!assigns_intrinsically(target->type, converted->type))
        resolve_fail(resolver, stmt->where, "%s cannot be assigned to %s", type_spelling(resolver->arena, value->type),
                     type_spelling(resolver->arena, target->type));
    return (Assignment){.target = target, .value = converted};
}
