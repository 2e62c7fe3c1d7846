// nvfortran takes OpenACC's reduction(s), and finds the operator in the statements that set s.
#include "parse/directive.h"
#include "parse/parser.h"

typedef struct OperatorSearch {
    const Clause *clause;
    Name found;
    bool is_unclear;
} OperatorSearch;

static Name outermost_operator(const Expr *value)
{
    static const char *const functions[] = {"max", "min", "iand", "ior", "ieor"};
    static const Operator operators[] = {OP_ADD, OP_MULTIPLY, OP_AND, OP_OR, OP_EQV, OP_NEQV};
    for (size_t i = 0; value->kind == EXPR_APPLY && i < COUNT_OF(functions); i++)
        if (value->left->kind == EXPR_NAME && value->left->name == name_of(functions[i]))
            return value->left->name;
    for (size_t i = 0; value->kind == EXPR_BINARY && i < COUNT_OF(operators); i++)
        if (operators[i] == (value->op == OP_SUBTRACT ? OP_ADD : value->op))
            return name_of(operator_spelling(operators[i]));
    return NULL;
}

static bool have_same_root(const Expr *a, const Expr *b)
{
    const Expr *left = expr_root(a), *right = expr_root(b);
    return left && right && left->name == right->name;
}

static bool note_operator(void *context, const Stmt *stmt)
{
    OperatorSearch *search = context;
    VEC_EACH (item, &search->clause->items)
        if (stmt->kind == STMT_ASSIGN && have_same_root(stmt->target, *item)) {
            const Name operation = outermost_operator(stmt->value);
            search->is_unclear |= !operation || (search->found && search->found != operation);
            search->found = operation;
        }
    return true;
}

static bool supply_operators(void *parser, const Stmt *stmt)
{
    if (stmt->kind != STMT_DIRECTIVE && stmt->kind != STMT_CONSTRUCT)
        return true;
    VEC_EACH (clause, &stmt->directive->clauses) {
        if (clause->kind != CLAUSE_REDUCTION || clause->word)
            continue;
        OperatorSearch search = {.clause = clause};
        ast_walk_stmts(&(Visitor){.stmt = note_operator, .context = &search}, &stmt->body);
        clause->word = search.is_unclear ? NULL : search.found;
        if (!clause->word)
            report(parser, clause->where,
                   "this reduction needs its operator, since the assignments to its variables do not show one");
    }
    return true;
}

void complete_bare_reductions(Parser *parser)
{
    ast_walk_units(&(Visitor){.stmt = supply_operators, .context = parser}, &parser->tree->units);
}
