// The names and arguments of directives: OpenACC 3.3, chapter 2, and OpenMP 5.2.
#include "parse/parser.h"

#include <string.h>

typedef void ArgumentRule(Parser *parser, Directive *directive);

typedef struct DirectiveRow {
    const char *name;
    Leaves leaves;
    DirectivePlace placement;
    ArgumentRule *arguments; // reads what stands in parentheses after the name, if there are any
} DirectiveRow;

// ---- Arguments

static void read_variables(Parser *parser, Directive *directive)
{
    accept(parser, "readonly :");
    directive->arguments = parse_list(parser, parse_variable);
}

static Clause *add_implied_clause(Parser *parser, Directive *directive, ClauseKind kind, const char *name)
{
    const Clause clause = {.kind = kind, .name = name, .span = directive->span, .where = directive->where};
    VEC_PUSH(parser->arena, &directive->clauses, clause);
    return &VEC_LAST(&directive->clauses);
}

static void read_queues(Parser *parser, Directive *directive)
{
    parse_wait_arguments(parser, add_implied_clause(parser, directive, CLAUSE_WAIT, "wait"));
}

static void read_entered(Parser *parser, Directive *directive)
{
    add_implied_clause(parser, directive, CLAUSE_ENTER, "enter")->items = parse_list(parser, parse_variable);
}

static Name accept_identifier(Parser *parser)
{
    const char *after = skip_blanks(skip_name(parser->at));
    if (after[0] != ':' || after[1] == ':')
        return NULL;
    const Name name = expect_name(parser);
    expect(parser, ":");
    return name;
}

static TypeSpec *parse_any_type(Parser *parser)
{
    const bool is_wrapped = match(parser, parser->at, "type (") || match(parser, parser->at, "class (");
    return is_wrapped ? accept_type_spec(parser) : parse_bare_type(parser);
}

static void read_mapper(Parser *parser, Directive *directive)
{
    directive->identifier = accept_identifier(parser);
    VEC_PUSH(parser->arena, &directive->types, parse_any_type(parser));
    expect(parser, "::");
    VEC_PUSH(parser->arena, &directive->arguments, parse_name_expr(parser));
}

static void read_variant(Parser *parser, Directive *directive)
{
    directive->identifier = accept_identifier(parser);
    VEC_PUSH(parser->arena, &directive->arguments, parse_name_expr(parser));
}

// An assignment, or a call without its keyword.
static Stmt *parse_reduction_step(Parser *parser)
{
    const char *begin = parser->at;
    const bool is_assignment = at_assignment(parser);
    Stmt *stmt = new_stmt(parser, is_assignment ? STMT_ASSIGN : STMT_CALL, begin);
    (is_assignment ? parse_assignment : parse_call)(parser, stmt);
    stmt->span = span_from(parser, begin);
    return stmt;
}

static void read_reduction(Parser *parser, Directive *directive)
{
    directive->identifier = parse_reduction_operator(parser);
    expect(parser, ":");
    do
        VEC_PUSH(parser->arena, &directive->types, parse_any_type(parser));
    while (accept_char(parser, ','));
    expect(parser, ":");
    directive->combiner = parse_reduction_step(parser);
    if (accept(parser, ") initializer (") || accept(parser, ") , initializer ("))
        directive->initializer = parse_reduction_step(parser);
}

// ---- Names

static const DirectiveRow acc_rows[] = {
    {"parallel", ACC_PARALLEL, PLACE_BLOCK, NULL},
    {"serial", ACC_SERIAL, PLACE_BLOCK, NULL},
    {"kernels", ACC_KERNELS, PLACE_BLOCK, NULL},
    {"parallel loop", ACC_PARALLEL | ACC_LOOP, PLACE_LOOP, NULL},
    {"serial loop", ACC_SERIAL | ACC_LOOP, PLACE_LOOP, NULL},
    {"kernels loop", ACC_KERNELS | ACC_LOOP, PLACE_LOOP, NULL},
    {"loop", ACC_LOOP, PLACE_LOOP, NULL},
    {"data", ACC_DATA, PLACE_BLOCK, NULL},
    {"host_data", ACC_HOST_DATA, PLACE_BLOCK, NULL},
    {"enter data", ACC_ENTER_DATA, PLACE_ALONE, NULL},
    {"exit data", ACC_EXIT_DATA, PLACE_ALONE, NULL},
    {"update", ACC_UPDATE, PLACE_ALONE, NULL},
    {"wait", ACC_WAIT, PLACE_ALONE, read_queues},
    {"cache", ACC_CACHE, PLACE_ALONE, read_variables},
    {"compare", ACC_CACHE, PLACE_ALONE, read_variables}, // nvfortran's, for -gpu=redundant: as idle as a hint
    {"atomic", ACC_ATOMIC, PLACE_STATEMENT, NULL},
    {"declare", ACC_DECLARE, PLACE_DECLARATIVE, NULL},
    {"routine", ACC_ROUTINE, PLACE_DECLARATIVE, read_variables},
    {"init", ACC_INIT, PLACE_ALONE, NULL},
    {"shutdown", ACC_SHUTDOWN, PLACE_ALONE, NULL},
    {"set", ACC_SET, PLACE_ALONE, NULL},
    {0},
};

#define PARALLEL_DO (OMP_PARALLEL | OMP_DO)
#define TEAMS_DISTRIBUTE (OMP_TEAMS | OMP_DISTRIBUTE)

static const DirectiveRow omp_rows[] = {
    {"target", OMP_TARGET, PLACE_BLOCK, NULL},
    {"target data", OMP_TARGET_DATA, PLACE_BLOCK, NULL},
    {"target enter data", OMP_TARGET_ENTER_DATA, PLACE_ALONE, NULL},
    {"target exit data", OMP_TARGET_EXIT_DATA, PLACE_ALONE, NULL},
    {"target update", OMP_TARGET_UPDATE, PLACE_ALONE, NULL},
    {"target simd", OMP_TARGET | OMP_SIMD, PLACE_LOOP, NULL},
    {"target loop", OMP_TARGET | OMP_LOOP, PLACE_LOOP, NULL},
    {"target parallel", OMP_TARGET | OMP_PARALLEL, PLACE_BLOCK, NULL},
    {"target parallel do", OMP_TARGET | PARALLEL_DO, PLACE_LOOP, NULL},
    {"target parallel do simd", OMP_TARGET | PARALLEL_DO | OMP_SIMD, PLACE_LOOP, NULL},
    {"target parallel loop", OMP_TARGET | OMP_PARALLEL | OMP_LOOP, PLACE_LOOP, NULL},
    {"target teams", OMP_TARGET | OMP_TEAMS, PLACE_BLOCK, NULL},
    {"target teams loop", OMP_TARGET | OMP_TEAMS | OMP_LOOP, PLACE_LOOP, NULL},
    {"target teams distribute", OMP_TARGET | TEAMS_DISTRIBUTE, PLACE_LOOP, NULL},
    {"target teams distribute simd", OMP_TARGET | TEAMS_DISTRIBUTE | OMP_SIMD, PLACE_LOOP, NULL},
    {"target teams distribute parallel do", OMP_TARGET | TEAMS_DISTRIBUTE | PARALLEL_DO, PLACE_LOOP, NULL},
    {"target teams distribute parallel do simd", OMP_TARGET | TEAMS_DISTRIBUTE | PARALLEL_DO | OMP_SIMD, PLACE_LOOP,
     NULL},
    {"teams", OMP_TEAMS, PLACE_BLOCK, NULL},
    {"teams loop", OMP_TEAMS | OMP_LOOP, PLACE_LOOP, NULL},
    {"teams distribute", TEAMS_DISTRIBUTE, PLACE_LOOP, NULL},
    {"teams distribute simd", TEAMS_DISTRIBUTE | OMP_SIMD, PLACE_LOOP, NULL},
    {"teams distribute parallel do", TEAMS_DISTRIBUTE | PARALLEL_DO, PLACE_LOOP, NULL},
    {"teams distribute parallel do simd", TEAMS_DISTRIBUTE | PARALLEL_DO | OMP_SIMD, PLACE_LOOP, NULL},
    {"distribute", OMP_DISTRIBUTE, PLACE_LOOP, NULL},
    {"distribute simd", OMP_DISTRIBUTE | OMP_SIMD, PLACE_LOOP, NULL},
    {"distribute parallel do", OMP_DISTRIBUTE | PARALLEL_DO, PLACE_LOOP, NULL},
    {"distribute parallel do simd", OMP_DISTRIBUTE | PARALLEL_DO | OMP_SIMD, PLACE_LOOP, NULL},
    {"parallel", OMP_PARALLEL, PLACE_BLOCK, NULL},
    {"parallel do", PARALLEL_DO, PLACE_LOOP, NULL},
    {"parallel do simd", PARALLEL_DO | OMP_SIMD, PLACE_LOOP, NULL},
    {"parallel loop", OMP_PARALLEL | OMP_LOOP, PLACE_LOOP, NULL},
    {"parallel sections", OMP_PARALLEL | OMP_SECTIONS, PLACE_BLOCK, NULL},
    {"parallel workshare", OMP_PARALLEL | OMP_WORKSHARE, PLACE_BLOCK, NULL},
    {"parallel masked", OMP_PARALLEL | OMP_MASKED, PLACE_BLOCK, NULL},
    {"parallel master", OMP_PARALLEL | OMP_MASKED, PLACE_BLOCK, NULL},
    {"parallel masked taskloop", OMP_PARALLEL | OMP_MASKED | OMP_TASKLOOP, PLACE_LOOP, NULL},
    {"parallel master taskloop", OMP_PARALLEL | OMP_MASKED | OMP_TASKLOOP, PLACE_LOOP, NULL},
    {"parallel masked taskloop simd", OMP_PARALLEL | OMP_MASKED | OMP_TASKLOOP | OMP_SIMD, PLACE_LOOP, NULL},
    {"parallel master taskloop simd", OMP_PARALLEL | OMP_MASKED | OMP_TASKLOOP | OMP_SIMD, PLACE_LOOP, NULL},
    {"do", OMP_DO, PLACE_LOOP, NULL},
    {"do simd", OMP_DO | OMP_SIMD, PLACE_LOOP, NULL},
    {"simd", OMP_SIMD, PLACE_LOOP, NULL},
    {"loop", OMP_LOOP, PLACE_LOOP, NULL},
    {"tile", OMP_TILE, PLACE_LOOP, NULL},
    {"unroll", OMP_UNROLL, PLACE_LOOP, NULL},
    {"sections", OMP_SECTIONS, PLACE_BLOCK, NULL},
    {"section", OMP_SECTION, PLACE_ALONE, NULL},
    {"single", OMP_SINGLE, PLACE_BLOCK, NULL},
    {"workshare", OMP_WORKSHARE, PLACE_BLOCK, NULL},
    {"scope", OMP_SCOPE, PLACE_BLOCK, NULL},
    {"masked", OMP_MASKED, PLACE_BLOCK, NULL},
    {"master", OMP_MASKED, PLACE_BLOCK, NULL},
    {"masked taskloop", OMP_MASKED | OMP_TASKLOOP, PLACE_LOOP, NULL},
    {"master taskloop", OMP_MASKED | OMP_TASKLOOP, PLACE_LOOP, NULL},
    {"masked taskloop simd", OMP_MASKED | OMP_TASKLOOP | OMP_SIMD, PLACE_LOOP, NULL},
    {"master taskloop simd", OMP_MASKED | OMP_TASKLOOP | OMP_SIMD, PLACE_LOOP, NULL},
    {"critical", OMP_CRITICAL, PLACE_BLOCK, read_variables},
    {"barrier", OMP_BARRIER, PLACE_ALONE, NULL},
    {"atomic", OMP_ATOMIC, PLACE_STATEMENT, NULL},
    {"flush", OMP_FLUSH, PLACE_ALONE, read_variables},
    {"ordered", OMP_ORDERED, PLACE_BLOCK, NULL},
    {"scan", OMP_SCAN, PLACE_ALONE, NULL},
    {"task", OMP_TASK, PLACE_BLOCK, NULL},
    {"taskloop", OMP_TASKLOOP, PLACE_LOOP, NULL},
    {"taskloop simd", OMP_TASKLOOP | OMP_SIMD, PLACE_LOOP, NULL},
    {"taskgroup", OMP_TASKGROUP, PLACE_BLOCK, NULL},
    {"taskwait", OMP_TASKWAIT, PLACE_ALONE, NULL},
    {"taskyield", OMP_TASKYIELD, PLACE_ALONE, NULL},
    {"cancel", OMP_CANCEL, PLACE_ALONE, NULL},
    {"cancellation point", OMP_CANCEL, PLACE_ALONE, NULL},
    {"depobj", OMP_DEPOBJ, PLACE_ALONE, read_variables},
    {"interop", OMP_INTEROP, PLACE_ALONE, NULL},
    {"dispatch", OMP_DISPATCH, PLACE_STATEMENT, NULL},
    {"allocators", OMP_ALLOCATE, PLACE_STATEMENT, NULL},
    {"allocate", OMP_ALLOCATE, PLACE_ANYWHERE, read_variables},
    {"metadirective", OMP_METADIRECTIVE, PLACE_ANYWHERE, NULL},
    {"begin metadirective", OMP_METADIRECTIVE, PLACE_BLOCK, NULL},
    {"assume", OMP_ASSUME, PLACE_BLOCK, NULL},
    {"assumes", OMP_ASSUME, PLACE_DECLARATIVE, NULL},
    {"nothing", OMP_NOTHING, PLACE_ANYWHERE, NULL},
    {"error", OMP_ERROR, PLACE_ANYWHERE, NULL},
    {"requires", OMP_REQUIRES, PLACE_DECLARATIVE, NULL},
    {"threadprivate", OMP_THREADPRIVATE, PLACE_DECLARATIVE, read_variables},
    {"declare target", OMP_DECLARE_TARGET, PLACE_DECLARATIVE, read_entered},
    {"declare mapper", OMP_DECLARE_MAPPER, PLACE_DECLARATIVE, read_mapper},
    {"declare reduction", OMP_DECLARE_REDUCTION, PLACE_DECLARATIVE, read_reduction},
    {"declare variant", OMP_DECLARE_VARIANT, PLACE_DECLARATIVE, read_variant},
    {"declare simd", OMP_DECLARE_SIMD, PLACE_DECLARATIVE, read_variables},
    {0},
};

// Those that mean nothing without their arguments.
#define NEEDS_ARGUMENTS \
    (ACC_CACHE | OMP_THREADPRIVATE | OMP_DEPOBJ | OMP_DECLARE_MAPPER | OMP_DECLARE_REDUCTION | OMP_DECLARE_VARIANT)

static _Noreturn void fail_unknown_directive(Parser *parser, const DirectiveRow *rows, Model model)
{
    const char *word = parser->at;
    if (*word == '&')
        fail_at(parser, word, "this line continues a directive, but the line before it does not end in '&'");
    if (!is_letter(*word))
        fail_expected(parser, "the name of a directive");
    Suggestion suggestion = {.word = word, .length = (size_t)(skip_name(word) - word)};
    for (const DirectiveRow *row = rows; row->name; row++)
        suggestion_consider(&suggestion, row->name, strcspn(row->name, " "));
    fail_at(parser, word, "unknown %s directive '%s'%s", model == MODEL_ACC ? "OpenACC" : "OpenMP",
            intern_lower(parser, word, skip_name(word)), suggestion_text(parser->arena, &suggestion));
}

// Reads the longest name that matches.
static const DirectiveRow *parse_directive_name(Parser *parser, Model model)
{
    const DirectiveRow *rows = model == MODEL_ACC ? acc_rows : omp_rows, *found = NULL;
    const char *end = parser->at;
    for (const DirectiveRow *row = rows; row->name; row++) {
        const char *after = row->name[0] == to_lower(*parser->at) ? match(parser, parser->at, row->name) : NULL;
        if (after && after > end) {
            found = row;
            end = after;
        }
    }
    if (!found)
        fail_unknown_directive(parser, rows, model);
    parser->at = end;
    return found;
}

// Some directives govern statements or not, as their clauses say.
static void place_by_clauses(Directive *directive)
{
    if (directive->leaves == OMP_ORDERED && directive_find(directive, CLAUSE_DEPEND))
        directive->placement = PLACE_ALONE;
    VEC_EACH (clause, &directive->clauses) {
        const bool is_undecided = directive->placement == PLACE_ANYWHERE || directive->placement == PLACE_ALONE;
        if (clause->variant && is_undecided && clause->variant->placement != PLACE_ANYWHERE)
            directive->placement = clause->variant->placement;
    }
}

void parse_directive(Parser *parser, Directive *directive)
{
    // Programs for nvfortran also have `!$acc if (condition) update ...`.
    const char *condition = directive->model == MODEL_ACC && match(parser, parser->at, "if (") ? parser->at : NULL;
    if (condition)
        advance_to(parser, skip_group(parser, strchr(condition, '(')));
    const DirectiveRow *row = parse_directive_name(parser, directive->model);
    directive->name = row->name;
    directive->leaves = row->leaves;
    directive->placement = row->placement;
    if (condition)
        parse_clause_at(parser, directive, condition);
    if (row->leaves == OMP_FLUSH)
        parse_clauses(parser, directive); // its memory order comes first
    if (row->arguments && accept_char(parser, '(')) {
        row->arguments(parser, directive);
        expect(parser, ")");
    } else if (row->leaves & NEEDS_ARGUMENTS) {
        fail_expected(parser, "'('");
    } else if (row->leaves == ACC_WAIT) {
        add_implied_clause(parser, directive, CLAUSE_WAIT, "wait");
    }
    parse_clauses(parser, directive);
    place_by_clauses(directive);
}

// Sets `problem` instead of failing.
static void try_directive(Parser *parser, Directive *directive)
{
    jmp_buf on_error, *outer = parser->on_error;
    parser->on_error = &on_error;
    if (setjmp(on_error)) {
        directive->problem = parser->error;
        directive->problem_where = parser->error_where;
    } else {
        directive->is_end = skip_prefix(parser->at, "end") != NULL;
        if (directive->is_end)
            advance_to(parser, parser->at + strlen("end"));
        parse_directive(parser, directive);
        if (*parser->at == '&')
            fail_at(parser, parser->at,
                    "'&' must end its line, and the next line must continue this directive after the sentinel");
        if (*parser->at)
            fail_expected(parser, "a clause");
    }
    parser->on_error = outer;
}

void parse_directive_statement(Parser *parser)
{
    Stmt *stmt = new_stmt(parser, STMT_DIRECTIVE, parser->at);
    Directive *directive = stmt->directive = ARENA_NEW(parser->arena, Directive);
    const Model model = parser->statement->sentinel == SENTINEL_ACC ? MODEL_ACC : MODEL_OMP;
    *directive = (Directive){.model = model, .name = "", .span = stmt->span, .where = stmt->where};
    try_directive(parser, directive);

    parser->tree->requires_shared_memory |= directive_requires_shared_memory(directive);
    const bool is_offload = directive_is_offload(directive);
    if (is_offload && directive->problem)
        report(parser, directive->problem_where, "%s", directive->problem);
    const bool is_executable = directive->placement != PLACE_ANYWHERE && directive->placement != PLACE_DECLARATIVE;
    if (!parser->depth && is_executable)
        open_main_program(parser);
    const Part part = is_executable ? PART_EXECUTION : PART_EITHER;
    if ((is_offload && is_executable) || has_place_for(parser, part)) {
        add_stmt(parser, stmt, part);
        parser->has_directives = true;
    } else {
        VEC_PUSH(parser->arena, &parser->tree->stray_directives, stmt);
    }
}

// ---- Queries

bool directive_is_offload(const Directive *directive)
{
    const Leaves offload = OMP_TARGET | OMP_TARGET_DATA | OMP_TARGET_ENTER_DATA | OMP_TARGET_EXIT_DATA |
                           OMP_TARGET_UPDATE | OMP_DECLARE_TARGET | OMP_DECLARE_MAPPER;
    if (directive->model == MODEL_ACC || (directive->leaves & offload))
        return true;
    VEC_EACH (clause, &directive->clauses)
        if (clause->variant && directive_is_offload(clause->variant))
            return true;
    return false;
}

bool directive_requires_shared_memory(const Directive *directive)
{
    VEC_EACH (clause, &directive->clauses)
        if (clause->kind == CLAUSE_REQUIREMENT && !strcmp(clause->name, "unified_shared_memory"))
            return true;
    return false;
}

const Stmt *stmt_otherwise(const Stmt *stmt)
{
    return stmt->kind == STMT_DIRECTIVE || stmt->kind == STMT_CONSTRUCT ? stmt->directive->otherwise : NULL;
}

typedef enum Fit { FIT_NONE, FIT_GENERAL, FIT_ANY_DEVICE, FIT_NAMED } Fit;

static Fit fit_of_types(const ExprVec *device_types)
{
    Fit fit = device_types->count ? FIT_NONE : FIT_GENERAL;
    for (size_t i = 0; i < device_types->count; i++) {
        const Expr *type = device_types->items[i];
        if (type->kind == EXPR_STAR)
            fit = FIT_ANY_DEVICE;
        else if (type->kind == EXPR_NAME && (!strcmp(type->name, "nvidia") || !strcmp(type->name, "acc_device_nvidia")))
            return FIT_NAMED;
    }
    return fit;
}

// `*` stands for the devices that no other device_type clause of the directive names.
static Fit fit_of(const Directive *directive, const Clause *clause)
{
    const Fit fit = fit_of_types(&clause->device_types);
    VEC_EACH (other, &directive->clauses) {
        if (fit != FIT_ANY_DEVICE)
            break;
        if (other->kind == CLAUSE_DEVICE_TYPE && fit_of_types(&other->items) == FIT_NAMED)
            return FIT_NONE;
    }
    return fit;
}

bool clause_applies(const Directive *directive, const Clause *clause)
{
    return fit_of(directive, clause) != FIT_NONE;
}

const Clause *directive_find(const Directive *directive, ClauseKind kind)
{
    const Clause *found = NULL;
    Fit best = FIT_NONE;
    VEC_EACH (clause, &directive->clauses) {
        const Fit fit = clause->kind == kind ? fit_of(directive, clause) : FIT_NONE;
        if (fit > best) {
            found = clause;
            best = fit;
        }
    }
    return found;
}

const Expr *clause_modifier(const Clause *clause, const char *name)
{
    for (size_t i = 0; i < clause->modifiers.count; i++) {
        const Expr *root = expr_root(clause->modifiers.items[i]);
        if (root && !strcmp(root->name, name))
            return clause->modifiers.items[i];
    }
    return NULL;
}

const Stmt *construct_loop(const Stmt *stmt)
{
    while (stmt->kind == STMT_CONSTRUCT && stmt->body.count == 1)
        stmt = stmt->body.items[0];
    return stmt->kind >= STMT_DO && stmt->kind <= STMT_DO_CONCURRENT ? stmt : NULL;
}
