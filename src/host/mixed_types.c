// Mends expressions that mix types where nvfortran allows it and gfortran does not. The resolver reads them in the same
// way, so kernels agree with the host.
#include "host/rewriter.h"

#include <stdlib.h>
#include <string.h>

// Comparing logicals ------------------------------------------------------------------------------------------------

static bool may_be_logical(const Expr *expr)
{
    const bool is_other_literal = expr->kind <= EXPR_BOZ && expr->kind != EXPR_LOGICAL;
    return !is_other_literal && !(expr->kind == EXPR_UNARY && expr->op == OP_SUBTRACT);
}

// The parentheses keep the precedence that the comparison had.
static void mend_comparison(Rewriter *rewriter, const void *subject)
{
    const Expr *expr = subject;
    Scope *scope = current_scope(rewriter);
    if (resolve_expr(scope, expr->left)->type.category != TYPE_LOGICAL)
        return;
    const Term *term = resolve_expr(scope, expr);
    if (term->kind != TERM_BINARY && term->kind != TERM_CONSTANT) // the user has defined the operator
        return;
    const char *operation = expr->op == OP_EQ ? ".eqv." : ".neqv.";
    patch_substitute(&rewriter->patch, expr->span,
                     format(rewriter, "(%s %s %s)", text_of(rewriter, expr->left->span), operation,
                            text_of(rewriter, expr->right->span)));
}

// Arguments that must have one type ---------------------------------------------------------------------------------

typedef struct Promoting {
    const char *name;
    bool takes_mixed_kinds; // in gfortran too
} Promoting;

static const Promoting *find_promoting(const Expr *call)
{
    static const Promoting intrinsics[] = {{"max", true},   {"min", true},    {"mod", true},   {"modulo", true},
                                           {"dim", true},   {"sign", false},  {"iand", false}, {"ior", false},
                                           {"ieor", false}, {"atan2", false}, {"hypot", false}};
    for (size_t i = 0; call->left->kind == EXPR_NAME && i < COUNT_OF(intrinsics); i++)
        if (!strcmp(call->left->name, intrinsics[i].name))
            return &intrinsics[i];
    return NULL;
}

// A product with one is exact, keeps the sign of a zero, and needs no name that the program may have taken.
static void promote_arguments(Rewriter *rewriter, const void *subject)
{
    const Expr *call = subject;
    Scope *scope = current_scope(rewriter);
    VEC(Type) types = {0};
    bool is_refused = false;
    VEC_EACH (argument, &call->items) {
        const Type type = resolve_expr(scope, *argument)->type;
        if (type.category != TYPE_INTEGER && type.category != TYPE_REAL)
            return;
        VEC_PUSH(rewriter->arena, &types, type);
        is_refused |= type.category != types.items[0].category ||
                      (type.kind != types.items[0].kind && !find_promoting(call)->takes_mixed_kinds);
    }
    const Symbol *named = is_refused ? scope_find(scope, call->left->name, call->where) : NULL;
    if (!is_refused || (named && named->kind != SYMBOL_INTRINSIC))
        return;
    const Term *term = resolve_expr(scope, call);
    if (term->kind != TERM_INTRINSIC && term->kind != TERM_CONSTANT)
        return;
    for (size_t i = 0; i < types.count; i++) {
        const Span span = call->items.items[i]->span;
        if (!type_same(types.items[i], term->type))
            patch_substitute(&rewriter->patch, span,
                             format(rewriter, "(%s)*1%s_%d", text_of(rewriter, span),
                                    term->type.category == TYPE_REAL ? ".0" : "", term->type.kind));
    }
}

// Array constructors ------------------------------------------------------------------------------------------------

// They count as default integers, if they fit.
static void mend_patterns(Rewriter *rewriter, const Expr *constructor)
{
    VEC_EACH (item, &constructor->items)
        if ((*item)->kind == EXPR_BOZ && strtoull((*item)->name, NULL, (*item)->radix) <= UINT32_MAX)
            patch_substitute(&rewriter->patch, (*item)->span,
                             format(rewriter, "int(%s)", text_of(rewriter, (*item)->span)));
}

// Strings take the longest length. Numbers take the first one's type, but only if that holds them all: compilers do not
// agree on the rest.
static void name_constructor_type(Rewriter *rewriter, const void *subject)
{
    const Expr *constructor = subject;
    Scope *scope = current_scope(rewriter);
    Type whole = {0};
    bool is_mixed = false;
    VEC_EACH (item, &constructor->items) {
        const Type type = (*item)->kind == EXPR_IMPLIED_DO ? (Type){0} : resolve_expr(scope, *item)->type;
        whole = whole.category ? whole : type;
        if (type.category == TYPE_CHARACTER && type_same(type, whole) && type.length != UNKNOWN_LENGTH) {
            is_mixed |= type.length != whole.length;
            whole.length = type.length > whole.length ? type.length : whole.length;
        } else if (type_is_numeric(type) && type_is_numeric(whole) && type_same(type_common(whole, type), whole)) {
            is_mixed |= !type_same(type, whole);
        } else {
            return;
        }
    }
    if (!is_mixed)
        return;
    const Span first = constructor->items.items[0]->span;
    patch_substitute(&rewriter->patch, first,
                     format(rewriter, "%s :: %s", type_declaration(rewriter, whole, NULL), text_of(rewriter, first)));
}

// Large integers ----------------------------------------------------------------------------------------------------

static void name_integer_kind(Rewriter *rewriter, const void *subject)
{
    const Expr *literal = subject;
    if (resolve_expr(current_scope(rewriter), literal)->type.kind == sizeof(int64_t))
        patch_substitute(&rewriter->patch, literal->span, format(rewriter, "%s_8", literal->name));
}

void mend_mixed_types(Rewriter *rewriter, const Expr *expr)
{
    if (expr->kind == EXPR_INTEGER && !expr->left && strtoull(expr->name, NULL, 10) > INT32_MAX)
        attempt_quietly(rewriter, name_integer_kind, expr);
    if (expr->kind == EXPR_APPLY && find_promoting(expr))
        attempt_quietly(rewriter, promote_arguments, expr);
    if (expr->kind == EXPR_ARRAY && !expr->type) {
        mend_patterns(rewriter, expr);
        attempt_quietly(rewriter, name_constructor_type, expr);
    }
    if (expr->kind == EXPR_BINARY && (expr->op == OP_EQ || expr->op == OP_NE) && may_be_logical(expr->left) &&
        may_be_logical(expr->right))
        attempt_quietly(rewriter, mend_comparison, expr);
}
