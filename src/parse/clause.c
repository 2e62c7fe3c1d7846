// Reading clauses, as their rows in the table describe them.
#include "parse/clause.h"

#include "parse/parser.h"

#include <string.h>

// The modifiers that are bits of Clause.map.
static const struct {
    const char *word;
    unsigned bits;
    bool is_type;
} map_words[] = {
    {"to", MAP_TO, true},
    {"from", MAP_FROM, true},
    {"tofrom", MAP_TO | MAP_FROM, true},
    {"alloc", 0, true},
    {"release", MAP_RELEASE, true},
    {"delete", MAP_DELETE, true},
    {"always", MAP_ALWAYS, false},
    {"present", MAP_PRESENT, false},
    {"zero", MAP_ZERO, false},
};

// Steps through a list of words between blanks. Set `rest` to the list, which may be NULL.
typedef struct Words {
    const char *rest, *word;
    size_t length;
} Words;

static bool next_word(Words *words)
{
    if (!words->rest || !*words->rest)
        return false;
    words->word = words->rest;
    words->length = strcspn(words->word, " ");
    words->rest = skip_blanks(words->word + words->length);
    return true;
}

// Reads one of the row's words.
static Name parse_word(Parser *parser, const ClauseRow *row)
{
    const char *begin = parser->at;
    const Name name = expect_name(parser);
    Suggestion suggestion = {.word = name, .length = strlen(name)};
    for (Words words = {.rest = row->words}; next_word(&words);) {
        if (words.length == suggestion.length && !memcmp(words.word, name, words.length))
            return name;
        suggestion_consider(&suggestion, words.word, words.length);
    }
    fail_at(parser, begin, "the '%s' clause does not take '%s'%s", row->name, name,
            suggestion_text(parser->arena, &suggestion));
}

Expr *parse_variable(Parser *parser)
{
    if (*parser->at != '/')
        return parse_designator(parser);
    Expr *common = new_expr(parser, EXPR_COMMON, parser->at);
    accept_char(parser, '/');
    common->name = expect_name(parser);
    expect(parser, "/");
    return finish_expr(parser, common);
}

// ---- Modifiers

static Expr *parse_iterator_range(Parser *parser)
{
    accept_type_prefix(parser);
    return parse_argument(parser);
}

// A word, with its arguments if it has any.
static Expr *parse_modifier(Parser *parser)
{
    const char *begin = parser->at;
    Expr *word = parse_name_expr(parser);
    if (!accept_char(parser, '('))
        return word;
    Expr *modifier = new_expr(parser, EXPR_APPLY, begin);
    modifier->left = word;
    modifier->items = parse_list(parser, parse_iterator_range);
    expect(parser, ")");
    return finish_expr(parser, modifier);
}

// Returns whether the modifier is a map type.
static bool add_modifier(Parser *parser, const ClauseRow *row, Clause *clause)
{
    if (row->words && row->words[0] == '*') {
        VEC_PUSH(parser->arena, &clause->modifiers, parse_expr(parser));
        return false;
    }
    const char *begin = parser->at;
    const Name word = parse_word(parser, row);
    for (size_t i = 0; i < COUNT_OF(map_words); i++) {
        if (!strcmp(word, map_words[i].word)) {
            clause->map |= map_words[i].bits;
            return map_words[i].is_type;
        }
    }
    parser->at = begin;
    VEC_PUSH(parser->arena, &clause->modifiers, parse_modifier(parser));
    return false;
}

// Returns whether there was a map type among them.
static bool parse_modifiers(Parser *parser, const ClauseRow *row, Clause *clause)
{
    if (!find_outside_groups(parser, parser->at, ':'))
        return false;
    bool has_type = false;
    do {
        const char *begin = parser->at;
        const bool is_type = add_modifier(parser, row, clause);
        if (is_type && has_type)
            fail_at(parser, begin, "a 'map' clause has only one map type");
        has_type |= is_type;
    } while (accept_char(parser, ',') || is_letter(*parser->at));
    expect(parser, ":");
    return has_type;
}

// ---- Shapes

static Expr *parse_size(Parser *parser)
{
    return *parser->at == '*' ? parse_argument(parser) : parse_expr(parser);
}

static void set_value(Parser *parser, Clause *clause, Expr *value)
{
    clause->value = value;
    VEC_PUSH(parser->arena, &clause->items, value);
}

static void parse_variables(Parser *parser, const Directive *directive, const ClauseRow *row, Clause *clause)
{
    const bool has_type = parse_modifiers(parser, row, clause);
    if (directive->model == MODEL_OMP && clause->kind == CLAUSE_MAP && !has_type)
        clause->map |= (directive->leaves == OMP_TARGET_EXIT_DATA ? 0 : MAP_TO) |
                       (directive->leaves == OMP_TARGET_ENTER_DATA ? 0 : MAP_FROM);
    clause->items = parse_list(parser, parse_variable);
}

static void parse_word_shape(Parser *parser, const ClauseRow *row, Clause *clause)
{
    static const ClauseRow categories = {"defaultmap", .words = "scalar aggregate allocatable pointer all"};
    if (clause->kind != CLAUSE_DEFAULTMAP)
        parse_modifiers(parser, row, clause);
    clause->word = parse_word(parser, row);
    if (clause->kind == CLAUSE_DEFAULTMAP && accept_char(parser, ':')) {
        Expr *category = new_expr(parser, EXPR_NAME, parser->at);
        category->name = parse_word(parser, &categories);
        set_value(parser, clause, finish_expr(parser, category));
    } else if ((clause->kind == CLAUSE_SCHEDULE || clause->kind == CLAUSE_DIST_SCHEDULE) && accept_char(parser, ',')) {
        set_value(parser, clause, parse_expr(parser));
    }
}

static void parse_condition(Parser *parser, Clause *clause)
{
    static const char *const names[] = {"target enter data",
                                        "target exit data",
                                        "target data",
                                        "target update",
                                        "target",
                                        "teams",
                                        "parallel",
                                        "simd",
                                        "taskloop",
                                        "task",
                                        "cancel"};
    if (find_outside_groups(parser, parser->at, ':')) {
        for (size_t i = 0; i < COUNT_OF(names) && !clause->word; i++)
            if (accept(parser, names[i]))
                clause->word = name_of(names[i]);
        if (!clause->word)
            fail_expected(parser, "the name of a directive");
        expect(parser, ":");
    }
    set_value(parser, clause, parse_expr(parser));
}

static bool is_intrinsic_reduction(Name operation)
{
    for (Words words = {.rest = "+ - * max min iand ior ieor .and. .or. .eqv. .neqv."}; next_word(&words);)
        if (name_intern(words.word, words.length) == operation)
            return true;
    return false;
}

static void parse_reduction(Parser *parser, const Directive *directive, const ClauseRow *row, Clause *clause)
{
    if (is_letter(*parser->at) && *skip_blanks(skip_name(parser->at)) == ',' &&
        find_outside_groups(parser, parser->at, ':')) {
        add_modifier(parser, row, clause);
        expect(parser, ",");
    }
    const char *begin = parser->at;
    if (directive->model == MODEL_ACC && is_letter(*begin) && !find_outside_groups(parser, begin, ':')) {
        clause->items = parse_list(parser, parse_variable);
        return;
    }
    clause->word = parse_reduction_operator(parser);
    if (directive->model == MODEL_ACC && !is_intrinsic_reduction(clause->word))
        fail_at(parser, begin, "'%s' is not a reduction operator of OpenACC", clause->word);
    expect(parser, ":");
    clause->items = parse_list(parser, parse_variable);
}

// linear(a, b: 2), linear(val(a): 2) or linear(a: val, step(2))
static void parse_linear(Parser *parser, Clause *clause)
{
    const bool is_wrapped = accept(parser, "val (") || accept(parser, "ref (") || accept(parser, "uval (");
    clause->items = parse_list(parser, parse_variable);
    if (is_wrapped)
        expect(parser, ")");
    if (!accept_char(parser, ':'))
        return;
    do {
        if (accept(parser, "step (")) {
            clause->value = parse_expr(parser);
            expect(parser, ")");
            continue;
        }
        Expr *item = parse_expr(parser);
        if (item->kind != EXPR_NAME ||
            (strcmp(item->name, "val") && strcmp(item->name, "ref") && strcmp(item->name, "uval")))
            clause->value = item;
    } while (accept_char(parser, ','));
}

static void parse_depend(Parser *parser, const ClauseRow *row, Clause *clause)
{
    if (match(parser, parser->at, "iterator (")) {
        VEC_PUSH(parser->arena, &clause->modifiers, parse_modifier(parser));
        expect(parser, ",");
    }
    clause->word = parse_word(parser, row);
    if (accept_char(parser, ':') && *parser->at != ')')
        clause->items = parse_list(parser, parse_expr);
}

static void parse_gang(Parser *parser, const ClauseRow *row, Clause *clause)
{
    do {
        Name keyword = name_of("num");
        if (*skip_blanks(skip_name(parser->at)) == ':') {
            keyword = parse_word(parser, row);
            expect(parser, ":");
        }
        VEC_PUSH(parser->arena, &clause->items, parse_size(parser));
        VEC_LAST(&clause->items)->keyword = keyword;
    } while (accept_char(parser, ','));
}

void parse_wait_arguments(Parser *parser, Clause *clause)
{
    if (accept(parser, "devnum :")) {
        clause->value = parse_expr(parser);
        if (!accept_char(parser, ':'))
            return;
    }
    accept(parser, "queues :");
    clause->items = parse_list(parser, parse_expr);
}

// name, or name([score(n):] properties)
static Expr *parse_trait(Parser *parser)
{
    const char *begin = parser->at;
    Expr *name = parse_name_expr(parser);
    if (!accept_char(parser, '('))
        return name;
    Expr *trait = new_expr(parser, EXPR_APPLY, begin);
    trait->left = name;
    if (match(parser, parser->at, "score (") && find_outside_groups(parser, parser->at, ':')) {
        expect(parser, "score");
        trait->right = parse_parenthesised(parser);
        expect(parser, ":");
    }
    trait->items = parse_list(parser, parse_expr);
    expect(parser, ")");
    return finish_expr(parser, trait);
}

static void parse_variant(Parser *parser, Clause *clause)
{
    if (*parser->at == ')')
        return;
    const char *begin = parser->at;
    Directive *variant = clause->variant = ARENA_NEW(parser->arena, Directive);
    *variant = (Directive){.model = MODEL_OMP, .name = "", .where = location_at(parser, begin)};
    enter_parentheses(parser);
    parse_directive(parser, variant);
    parser->parentheses--;
    variant->span = span_from(parser, begin);
}

static void parse_selector(Parser *parser, Clause *clause)
{
    do {
        const Name set = expect_name(parser);
        expect(parser, "= {");
        do {
            VEC_PUSH(parser->arena, &clause->items, parse_trait(parser));
            VEC_LAST(&clause->items)->keyword = set;
        } while (accept_char(parser, ','));
        expect(parser, "}");
    } while (accept_char(parser, ','));
    if (clause->kind == CLAUSE_WHEN) {
        expect(parser, ":");
        parse_variant(parser, clause);
    }
}

static void parse_shape(Parser *parser, const Directive *directive, const ClauseRow *row, Clause *clause)
{
    switch (row->shape) {
    case SHAPE_VALUE:
        parse_modifiers(parser, row, clause);
        set_value(parser, clause, parse_expr(parser));
        break;
    case SHAPE_VALUES:
        clause->items = parse_list(parser, parse_size);
        clause->value = clause->items.items[0];
        break;
    case SHAPE_VARIABLES:
        parse_variables(parser, directive, row, clause);
        break;
    case SHAPE_WORD:
        parse_word_shape(parser, row, clause);
        break;
    case SHAPE_CONDITION:
        parse_condition(parser, clause);
        break;
    case SHAPE_REDUCTION:
        parse_reduction(parser, directive, row, clause);
        break;
    case SHAPE_LINEAR:
        parse_linear(parser, clause);
        break;
    case SHAPE_DEPEND:
        parse_depend(parser, row, clause);
        break;
    case SHAPE_GANG:
        parse_gang(parser, row, clause);
        break;
    case SHAPE_WAIT:
        parse_wait_arguments(parser, clause);
        break;
    case SHAPE_SELECTOR:
        parse_selector(parser, clause);
        break;
    case SHAPE_DIRECTIVE:
        parse_variant(parser, clause);
        break;
    case SHAPE_SKIPPED:
    case SHAPE_NONE:
        parser->at = group_end(parser, parser->at);
        break;
    }
}

// ---- Names

// The length of the longest of a row's spellings that the word starts with. In free form that must be all of it.
static size_t matched_length(const Parser *parser, const ClauseRow *row, Name word, size_t length)
{
    size_t longest = 0;
    const char *const lists[] = {row->name, row->aliases};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (Words words = {.rest = lists[i]}; next_word(&words);)
            if ((words.length == length || parser->is_fixed) && words.length > longest &&
                !strncmp(words.word, word, words.length))
                longest = words.length;
    return longest;
}

static _Noreturn void fail_unknown_clause(Parser *parser, const Directive *directive, const ClauseRow *rows, Name word)
{
    Suggestion suggestion = {.word = word, .length = strlen(word)};
    for (const ClauseRow *row = rows; row->name; row++) {
        if (matched_length(parser, row, word, suggestion.length) == suggestion.length)
            fail_at(parser, parser->at, "the '%s' clause is not allowed on '%s'", word, directive->name);
        if (row->allowed_on & directive->leaves)
            suggestion_consider(&suggestion, row->name, strlen(row->name));
    }
    fail_at(parser, parser->at, "unknown clause '%s' on '%s'%s", word, directive->name,
            suggestion_text(parser->arena, &suggestion));
}

static const ClauseRow *parse_clause_name(Parser *parser, const Directive *directive)
{
    enum { LONGEST_NAME = 64 };
    const ClauseRow *rows = directive->model == MODEL_ACC ? acc_clause_rows : omp_clause_rows, *found = NULL;
    size_t length = 0, longest = 0;
    while (length < LONGEST_NAME && is_name_character(parser->at[length]))
        length++;
    const Name word = intern_lower(parser, parser->at, parser->at + length);
    for (const ClauseRow *row = rows; row->name; row++) {
        if (!(row->allowed_on & directive->leaves) || (row->name[0] != word[0] && !row->aliases))
            continue;
        const size_t matched = matched_length(parser, row, word, length);
        if (matched > longest) {
            found = row;
            longest = matched;
        }
    }
    if (!found)
        fail_unknown_clause(parser, directive, rows, word);
    advance_to(parser, parser->at + longest);
    return found;
}

static Clause parse_clause(Parser *parser, const Directive *directive)
{
    const char *begin = parser->at;
    const ClauseRow *row = parse_clause_name(parser, directive);
    Clause clause = {.kind = row->kind, .name = row->name, .where = location_at(parser, begin), .map = row->map};
    if (row->shape != SHAPE_NONE && (!row->is_optional || *parser->at == '(')) {
        expect(parser, "(");
        parse_shape(parser, directive, row, &clause);
        expect(parser, ")");
    }
    clause.span = span_from(parser, begin);
    return clause;
}

void parse_clause_at(Parser *parser, Directive *directive, const char *at)
{
    const char *resume = parser->at;
    advance_to(parser, at);
    Clause clause = parse_clause(parser, directive);
    check_clause(parser, directive, &clause);
    VEC_PUSH(parser->arena, &directive->clauses, clause);
    advance_to(parser, resume);
}

void parse_clauses(Parser *parser, Directive *directive)
{
    const bool has_device_groups =
        directive->model == MODEL_ACC && !(directive->leaves & (ACC_INIT | ACC_SHUTDOWN | ACC_SET));
    ExprVec device_types = {0};
    for (accept_char(parser, ','); is_letter(*parser->at); accept_char(parser, ',')) {
        if (directive->clauses.count == MAX_CLAUSES)
            fail_at(parser, parser->at, "this directive has more than %d clauses", MAX_CLAUSES);
        Clause clause = parse_clause(parser, directive);
        if (clause.kind == CLAUSE_DEVICE_TYPE && has_device_groups)
            device_types = clause.items;
        else
            clause.device_types = device_types;
        check_clause(parser, directive, &clause);
        VEC_PUSH(parser->arena, &directive->clauses, clause);
    }
}
