#include "lower/tasks.h"

#include "lower/capture.h"

typedef struct Search {
    Lowering *lowering;
    Sharing *sharing;
    Map shared; // by name
} Search;

static Search start_search(Lowering *self, Sharing *sharing, const Directive *directive)
{
    Search search = {self, sharing, .shared = {0}};
    VEC_EACH (clause, &directive->clauses) {
        if (clause->kind != CLAUSE_SHARED && clause->kind != CLAUSE_IN_REDUCTION)
            continue;
        VEC_EACH (item, &clause->items)
            if (expr_root(*item))
                map_put(self->arena, &search.shared, expr_root(*item)->name, clause);
    }
    return search;
}

// Has no symbol unless the expression names a variable that is in no clause.
static Listed unlisted(const Search *search, const Expr *expr)
{
    Symbol *symbol = expr->kind == EXPR_NAME ? scope_find(search->lowering->scope, expr->name, expr->where) : NULL;
    if (!symbol || symbol->kind != SYMBOL_VARIABLE || map_get(&search->shared, expr->name) ||
        sharing_find(search->sharing, symbol))
        return (Listed){0};
    return (Listed){symbol, expr->name, .where = expr->where};
}

static bool add_loop_variable(void *context, const Stmt *stmt)
{
    const Search *search = context;
    if (stmt->kind == STMT_DO && stmt->loop->controls.count) {
        const Listed listed = unlisted(search, stmt->loop->controls.items[0].variable);
        if (listed.symbol)
            sharing_add(search->lowering, search->sharing, listed);
    }
    // An inner team or task has its own.
    return stmt->kind != STMT_CONSTRUCT || !(stmt->directive->leaves & (OMP_PARALLEL | OMP_TASK | OMP_TASKLOOP));
}

void task_add_loop_variables(Lowering *self, Sharing *sharing, const Stmt *construct)
{
    Search search = start_search(self, sharing, construct->directive);
    ast_walk_stmts(&(Visitor){.stmt = add_loop_variable, .context = &search}, &construct->body);
}

static bool is_threads_own(Lowering *self, const Listed *listed)
{
    const Symbol *symbol = listed->symbol;
    const Frame *home = frame_of(self, symbol);
    for (const Frame *frame = self->frame; frame != home; frame = frame->parent)
        if (frame->is_iteration)
            return false;
    const Variable *variable = map_get(&home->variables, symbol);
    if (variable && variable->is_private)
        return true;
    if (self->region && !home->parent)
        return capture_is_scalar(symbol) && capture_is_own_copy(self, listed);
    const bool is_hosts = !self->region && symbol->owner && symbol->owner->unit != self->scope->unit;
    return !symbol->is_saved && !is_hosts && !symbol->selector && symbol->shape != SHAPE_ASSUMED_SIZE;
}

static bool add_own_variable(void *context, const Expr *expr)
{
    const Search *search = context;
    Listed listed = unlisted(search, expr);
    listed.is_initialised = true;
    if (listed.symbol && is_threads_own(search->lowering, &listed))
        sharing_add(search->lowering, search->sharing, listed);
    return true;
}

void task_add_implicit(Lowering *self, Sharing *sharing, const Stmt *construct)
{
    const Directive *directive = construct->directive;
    task_add_loop_variables(self, sharing, construct);
    if (directive_find(directive, CLAUSE_DEFAULT) || directive->leaves & OMP_PARALLEL)
        return;
    Search search = start_search(self, sharing, directive);
    ast_walk_stmts(&(Visitor){.expr = add_own_variable, .context = &search}, &construct->body);
}
