#include "parse/ast.h"

#include "parse/directive.h"

#include <string.h>

static void walk_exprs(const Visitor *visitor, const ExprVec *exprs)
{
    for (size_t i = 0; i < exprs->count; i++)
        ast_walk_expr(visitor, exprs->items[i]);
}

static void walk_type(const Visitor *visitor, const TypeSpec *type)
{
    for (; type; type = type->result) {
        ast_walk_expr(visitor, type->length);
        ast_walk_expr(visitor, type->kind);
        walk_exprs(visitor, &type->parameters);
    }
}

void ast_walk_expr(const Visitor *visitor, const Expr *expr)
{
    if (!expr || (visitor->expr && !visitor->expr(visitor->context, expr)))
        return;
    const bool items_lead = expr->kind == EXPR_IMPLIED_DO;
    if (items_lead)
        walk_exprs(visitor, &expr->items);
    walk_type(visitor, expr->type);
    ast_walk_expr(visitor, expr->left);
    ast_walk_expr(visitor, expr->right);
    ast_walk_expr(visitor, expr->step);
    if (!items_lead)
        walk_exprs(visitor, &expr->items);
}

static void walk_entities(const Visitor *visitor, const EntityVec *entities)
{
    VEC_EACH (entity, entities) {
        walk_exprs(visitor, &entity->shape);
        walk_exprs(visitor, &entity->coshape);
        ast_walk_expr(visitor, entity->length);
        ast_walk_expr(visitor, entity->initial);
        walk_exprs(visitor, &entity->data);
    }
}

static void walk_declaration(const Visitor *visitor, const Declaration *declaration)
{
    walk_type(visitor, declaration->type);
    ast_walk_expr(visitor, declaration->binding_label);
    walk_entities(visitor, &declaration->entities);
    VEC_EACH (group, &declaration->groups) {
        walk_type(visitor, group->type);
        walk_entities(visitor, &group->entities);
        walk_exprs(visitor, &group->objects);
        walk_exprs(visitor, &group->values);
    }
}

static void walk_loop(const Visitor *visitor, const LoopHeader *loop)
{
    walk_type(visitor, loop->type);
    VEC_EACH (control, &loop->controls) {
        ast_walk_expr(visitor, control->variable);
        ast_walk_expr(visitor, control->first);
        ast_walk_expr(visitor, control->last);
        ast_walk_expr(visitor, control->step);
    }
    ast_walk_expr(visitor, loop->mask);
    VEC_EACH (locality, &loop->localities)
        walk_exprs(visitor, &locality->variables);
}

// Words that merely look like names, such as device types and selectors, are left out.
static void walk_directive(const Visitor *visitor, const Directive *directive)
{
    if (!(directive->leaves & OMP_CRITICAL))
        walk_exprs(visitor, &directive->arguments);
    VEC_EACH (clause, &directive->clauses) {
        if (clause->variant)
            walk_directive(visitor, clause->variant);
        const ClauseKind kind = clause->kind;
        if (kind == CLAUSE_DEVICE_TYPE || kind == CLAUSE_DEFAULTMAP || kind == CLAUSE_WHEN || kind == CLAUSE_MATCH ||
            kind == CLAUSE_HINT)
            continue;
        if (!clause->items.count || clause->items.items[0] != clause->value)
            ast_walk_expr(visitor, clause->value);
        walk_exprs(visitor, &clause->items);
    }
}

static void walk_arms(const Visitor *visitor, const Stmt *stmt)
{
    VEC_EACH (arm, &stmt->arms) {
        ast_walk_expr(visitor, arm->condition);
        walk_exprs(visitor, &arm->values);
        walk_type(visitor, arm->type);
        ast_walk_stmts(visitor, &arm->body);
    }
}

void ast_walk_stmt(const Visitor *visitor, const Stmt *stmt)
{
    if (visitor->stmt && !visitor->stmt(visitor->context, stmt))
        return;
    const StmtKind kind = stmt->kind;
    if (kind <= STMT_STATEMENT_FUNCTION)
        walk_declaration(visitor, stmt->declaration);
    else if (kind >= STMT_DO && kind <= STMT_FORALL)
        walk_loop(visitor, stmt->loop);
    else if (kind == STMT_DIRECTIVE || kind == STMT_CONSTRUCT)
        walk_directive(visitor, stmt->directive);
    walk_type(visitor, stmt->type);
    ast_walk_expr(visitor, stmt->target);
    ast_walk_expr(visitor, stmt->value);
    walk_exprs(visitor, kind == STMT_IO ? &stmt->controls : &stmt->items);
    walk_exprs(visitor, kind == STMT_IO ? &stmt->items : &stmt->controls);
    if (stmt_has_arms(stmt))
        walk_arms(visitor, stmt);
    if (kind == STMT_BLOCK)
        ast_walk_stmts(visitor, &stmt->specification);
    ast_walk_stmts(visitor, &stmt->body);
    if (kind == STMT_TYPE)
        ast_walk_stmts(visitor, &stmt->bindings);
}

void ast_walk_stmts(const Visitor *visitor, const StmtVec *stmts)
{
    for (size_t i = 0; i < stmts->count; i++)
        ast_walk_stmt(visitor, stmts->items[i]);
}

bool ast_find_name(void *context, const Expr *expr)
{
    NameSearch *search = context;
    if (!search->found && expr->kind == EXPR_NAME && expr->name == search->name)
        search->found = expr;
    return true;
}

bool stmt_is_loop(const Stmt *stmt)
{
    return stmt->kind == STMT_DO || stmt->kind == STMT_DO_WHILE || stmt->kind == STMT_DO_CONCURRENT;
}

bool stmt_has_arms(const Stmt *stmt)
{
    return stmt->kind >= STMT_IF && stmt->kind <= STMT_SELECT_RANK;
}

Span stmt_whole_span(const Stmt *stmt)
{
    Span whole = stmt->span;
    // A construct may have no end directive, or one that comes before that of a construct within it.
    for (; stmt; stmt = stmt->kind == STMT_CONSTRUCT && stmt->body.count ? VEC_LAST(&stmt->body) : NULL) {
        const uint32_t end = stmt->end.span.end > stmt->span.end ? stmt->end.span.end : stmt->span.end;
        if (end > whole.end)
            whole.end = end;
    }
    return whole;
}

const Expr *expr_find_keyword(const ExprVec *items, const char *keyword)
{
    for (size_t i = 0; i < items->count; i++)
        if (items->items[i]->keyword && !strcmp(items->items[i]->keyword, keyword))
            return items->items[i];
    return NULL;
}

const Expr *expr_root(const Expr *expr)
{
    while (expr->kind == EXPR_APPLY || expr->kind == EXPR_COMPONENT || expr->kind == EXPR_COINDEX)
        expr = expr->left;
    return expr->kind == EXPR_NAME ? expr : NULL;
}

const char *operator_spelling(Operator op)
{
    static const char *const spellings[] = {
        [OP_NONE] = "",    [OP_ADD] = "+",     [OP_SUBTRACT] = "-",  [OP_MULTIPLY] = "*", [OP_DIVIDE] = "/",
        [OP_POWER] = "**", [OP_CONCAT] = "//", [OP_EQ] = "==",       [OP_NE] = "/=",      [OP_LT] = "<",
        [OP_LE] = "<=",    [OP_GT] = ">",      [OP_GE] = ">=",       [OP_NOT] = ".not.",  [OP_AND] = ".and.",
        [OP_OR] = ".or.",  [OP_EQV] = ".eqv.", [OP_NEQV] = ".neqv.", [OP_DEFINED] = "",
    };
    return spellings[op];
}

void ast_walk_units(const Visitor *visitor, const UnitVec *units)
{
    VEC_EACH (unit, units) {
        ast_walk_stmts(visitor, &(*unit)->specification);
        ast_walk_stmts(visitor, &(*unit)->body);
        ast_walk_units(visitor, &(*unit)->contains);
    }
}
