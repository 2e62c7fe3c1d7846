// parse/parser.h: what the files of the parser share.
//
// Fortran has no reserved words and, in fixed form, no blanks, so there are no tokens: each rule asks for the
// characters that it expects. Statements are read one at a time, and a stack of frames holds what is open. A syntax
// error abandons its statement alone, so a rule that opens a frame does so before it can fail.
#pragma once
#include "parse/parse.h"
#include "prescan/characters.h"

#include <setjmp.h>

// An open unit, construct or definition.
typedef struct Frame {
    Unit *unit; // one of these two
    Stmt *stmt;
    const char *end_word; // "do" for `end do`
    bool in_body, after_contains, has_else;
    size_t undecided; // the last statements of the specification part, from the first that may define a function
} Frame;

typedef struct Parser {
    Arena *arena;
    Diagnostics *diagnostics;
    const Source *source;
    SyntaxTree *tree;
    bool is_fixed;

    const SourceStatement *statement;
    const char *at; // the next character of the statement, never a blank
    size_t next_statement;
    int parentheses;
    size_t location_hint;

    jmp_buf *on_error;
    const char *error;
    Location error_where;
    int error_count;

    Frame frames[MAX_NESTING];
    int depth;
    bool stopped;
    bool has_directives; // since the outermost unit began
} Parser;

// ---- scan.c

static inline bool is_name_character(char c)
{
    return is_word_character(c) || c == '$';
}

static inline bool is_name_start(char c)
{
    return is_letter(c) || c == '_';
}

static inline const char *skip_name(const char *at)
{
    while (is_name_character(*at))
        at++;
    return at;
}

static inline void advance_to(Parser *parser, const char *at)
{
    parser->at = skip_blanks(at);
}

static inline bool accept_char(Parser *parser, char c)
{
    if (*parser->at != c)
        return false;
    advance_to(parser, parser->at + 1);
    return true;
}

// What follows `pattern` and any blanks, if the text at `at` matches it; otherwise NULL. A blank in the pattern stands
// for any number of them. In free form, a pattern that ends in a letter must end a word.
const char *match(const Parser *parser, const char *at, const char *pattern);
bool accept(Parser *parser, const char *pattern);
void expect(Parser *parser, const char *pattern);
void expect_end(Parser *parser);
Name accept_name(Parser *parser); // NULL if there is none
Name expect_name(Parser *parser);
uint32_t expect_label(Parser *parser);
Name intern_lower(Parser *parser, const char *begin, const char *end);
// From an opening parenthesis or bracket to after its partner and any blanks, or to the end of the statement.
const char *skip_group(const Parser *parser, const char *at);
// The parenthesis or bracket that closes the current group, or the end of the statement.
const char *group_end(const Parser *parser, const char *at);
// The first `c` outside nested groups and strings, before the current group ends; or NULL.
const char *find_outside_groups(const Parser *parser, const char *at, char c);
// Whether `name =` comes next.
bool at_keyword_argument(const Parser *parser);

Location location_at(Parser *parser, const char *at);
Span span_from(const Parser *parser, const char *begin); // to the last character read
Mark statement_mark(Parser *parser);
_Noreturn void fail_at(Parser *parser, const char *at, const char *format, ...) __attribute__((format(printf, 3, 4)));
_Noreturn void fail_expected(Parser *parser, const char *what);
// Reads the pattern, and notes that the file is CUDA Fortran.
bool accept_cuda(Parser *parser, const char *pattern);
// Reports an error and goes on.
void report(Parser *parser, Location where, const char *format, ...) __attribute__((format(printf, 3, 4)));

// ---- expression.c, literal.c

Expr *new_expr(Parser *parser, ExprKind kind, const char *begin);
// Closes the span and checks the height.
Expr *finish_expr(Parser *parser, Expr *expr);
Expr *parse_expr(Parser *parser);
Expr *parse_primary(Parser *parser);
Expr *parse_designator(Parser *parser);
Expr *parse_name_expr(Parser *parser);
Expr *parse_parenthesised(Parser *parser);
// An item of a list: an expression, a range, `*`, `..` or a label, after an optional keyword.
Expr *parse_argument(Parser *parser);
ExprVec parse_arguments(Parser *parser, const char *open, const char *close);
ExprVec parse_list(Parser *parser, Expr *(*parse_item)(Parser *));
void enter_parentheses(Parser *parser);
// NULL if no literal constant comes next.
Expr *accept_literal(Parser *parser);
Expr *parse_digits(Parser *parser);
// The operator that comes next, or OP_NONE; `*end` is where it ends.
Operator peek_operator(const Parser *parser, const char **end);

// ---- type_spec.c

// What follows the type at `at`, or NULL if none is there.
const char *skip_type_spec(const Parser *parser, const char *at);
// A type as in a declaration, or NULL.
TypeSpec *accept_type_spec(Parser *parser);
TypeSpec *parse_implicit_type(Parser *parser);
// An intrinsic type, or the bare name of a derived one.
TypeSpec *parse_bare_type(Parser *parser);
// `type ::`, or NULL.
TypeSpec *accept_type_prefix(Parser *parser);
TypeSpec *parse_procedure_interface(Parser *parser, const char *begin);
void parse_star_selector(Parser *parser, TypeSpec *type);
Expr *parse_star_length(Parser *parser); // after the `*`

// ---- declaration.c, definition.c: each starts after the keyword of its statement.

typedef void StatementRule(Parser *parser, Stmt *stmt);

StatementRule parse_use, parse_import, parse_implicit, parse_implicit_none, parse_parameter, parse_named_groups,
    parse_equivalence, parse_data, parse_record;
StatementRule parse_type_definition, parse_structure, parse_enum, parse_interface, parse_abstract_interface,
    parse_generic, parse_final, parse_procedure;
// These start at the beginning of the statement. The last adds to an open enumeration or interface block.
StatementRule parse_type_declaration, parse_attribute_statement, parse_device_attribute, parse_definition_member;
bool at_attribute_statement(const Parser *parser);
// Reads `, attribute` repeatedly, and the `::` after them. Returns the shapes of `dimension` and `codimension`.
Entity parse_attributes(Parser *parser, Declaration *declaration);
void parse_entities(Parser *parser, EntityVec *entities, const Entity *defaults);
void parse_generic_specs(Parser *parser, EntityVec *entities);
Name parse_generic_spec(Parser *parser);
Expr *parse_binding_label(Parser *parser); // after `bind`

// ---- action.c, construct.c

StatementRule parse_call, parse_allocation, parse_format, parse_loop_exit, parse_goto, parse_assign_label,
    parse_optional_value, parse_stop, parse_io, parse_image_control, parse_assignment, parse_nothing;
StatementRule parse_if, parse_where, parse_forall, parse_do, parse_select, parse_associate, parse_image_construct;
void parse_labels(Parser *parser, Stmt *stmt);
// Whether the statement starts another arm of a construct, which it then reads.
bool accept_arm(Parser *parser);
Name parse_reduction_operator(Parser *parser);

// ---- statement.c

Stmt *new_stmt(Parser *parser, StmtKind kind, const char *begin);
void parse_statement(Parser *parser);
// The statement that a one-line `if`, `where` or `forall` governs.
Stmt *parse_action(Parser *parser);
bool at_assignment(const Parser *parser);

// ---- unit.c

// Whether the statement starts a unit, which it then opens.
bool accept_unit(Parser *parser);
void open_main_program(Parser *parser); // one with no `program` statement
StatementRule parse_entry;

// ---- frame.c

// Where a statement may stand.
typedef enum Part { PART_SPECIFICATION, PART_EXECUTION, PART_EITHER } Part;

Frame *top_frame(Parser *parser); // NULL outside all units
bool top_frame_is(Parser *parser, StmtKind kind);
void push_frame(Parser *parser, Frame frame);
// Makes the statement, which has been added, the innermost open one.
void open_stmt(Parser *parser, Stmt *stmt);
void add_stmt(Parser *parser, Stmt *stmt, Part part);
bool has_place_for(Parser *parser, Part part);
bool in_specification_part(Parser *parser); // of a unit
// Reads the name that a closing statement may repeat.
void expect_closing_name(Parser *parser, Name name);
void parse_contains(Parser *parser);
void parse_end(Parser *parser); // after `end`
// Closes the loops that end at the current statement's label.
void close_labelled_loops(Parser *parser);
void close_file(Parser *parser);

// ---- directive.c, clause.c, nest.c

void parse_directive_statement(Parser *parser);
// Reads a directive's name, arguments and clauses, up to the end of the statement or a `)`.
void parse_directive(Parser *parser, Directive *directive);
void parse_clauses(Parser *parser, Directive *directive);
void parse_clause_at(Parser *parser, Directive *directive, const char *at); // one, and then goes back
void parse_wait_arguments(Parser *parser, Clause *clause);
Expr *parse_variable(Parser *parser); // a designator or /common/
// Checks a clause against those before it.
void check_clause(Parser *parser, const Directive *directive, Clause *clause);
// Turns the directives of a unit, and of the units in it, into constructs.
void nest_directives(Parser *parser, Unit *unit);

// ---- bare_reduction.c

// Gives each reduction clause that was written without an operator its own.
void complete_bare_reductions(Parser *parser);

// ---- spelling.c

// Finds the known word that is nearest to a misspelt one. Set `word` and `length`, and zero the rest.
typedef struct Suggestion {
    const char *word;
    size_t length;
    const char *best;
    size_t best_length, best_distance;
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *candidate, size_t length);
// "; did you mean 'x'?", or "".
const char *suggestion_text(Arena *arena, const Suggestion *suggestion);
