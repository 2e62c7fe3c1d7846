// The stack of what is open: where each statement goes, and the statements that close things.
#include "parse/parser.h"

#include <string.h>

// What may follow `end`. In fixed form a word may run into a name, so of two that start alike the longer comes first.
static const char *const end_words[] = {
    "do",         "if",     "select",    "where",      "forall",   "associate", "critical", "team",
    "block data", "block",  "type",      "structure",  "union",    "map",       "enum",     "interface",
    "program",    "module", "submodule", "subroutine", "function", "procedure",
};

static const char *const unit_words[] = {
    [UNIT_PROGRAM] = "program",
    [UNIT_MODULE] = "module",
    [UNIT_SUBMODULE] = "submodule",
    [UNIT_BLOCK_DATA] = "block data",
    [UNIT_SUBROUTINE] = "subroutine",
    [UNIT_FUNCTION] = "function",
    [UNIT_MODULE_PROCEDURE] = "procedure",
};

static const char *const stmt_words[] = {
    [STMT_ENUM] = "enum",
    [STMT_TYPE] = "type",
    [STMT_INTERFACE] = "interface",
    [STMT_IF] = "if",
    [STMT_WHERE] = "where",
    [STMT_SELECT_CASE] = "select",
    [STMT_SELECT_TYPE] = "select",
    [STMT_SELECT_RANK] = "select",
    [STMT_DO] = "do",
    [STMT_FORALL] = "forall",
    [STMT_BLOCK] = "block",
    [STMT_ASSOCIATE] = "associate",
    [STMT_CRITICAL] = "critical",
    [STMT_CHANGE_TEAM] = "team",
};

static const char *statement_begin(const Parser *parser)
{
    return parser->source->clean + parser->statement->span.begin;
}

Frame *top_frame(Parser *parser)
{
    return parser->depth ? &parser->frames[parser->depth - 1] : NULL;
}

bool top_frame_is(Parser *parser, StmtKind kind)
{
    const Frame *frame = top_frame(parser);
    return frame && frame->stmt && frame->stmt->kind == kind;
}

void push_frame(Parser *parser, Frame frame)
{
    if (parser->depth == MAX_NESTING) {
        parser->stopped = true;
        fail_at(parser, statement_begin(parser), "constructs are nested more than %d deep", MAX_NESTING);
    }
    if (frame.unit)
        frame.end_word = unit_words[frame.unit->kind];
    parser->frames[parser->depth++] = frame;
}

void open_stmt(Parser *parser, Stmt *stmt)
{
    if (stmt->span.begin != parser->statement->span.begin)
        fail_at(parser, parser->source->clean + stmt->span.begin, "a construct cannot follow a condition on its line");
    const char *word = stmt->kind == STMT_UNION ? stmt->name : stmt_words[stmt->kind];
    push_frame(parser,
               (Frame){.stmt = stmt, .end_word = word, .in_body = stmt->kind >= STMT_IF && stmt->kind != STMT_BLOCK});
}

// ---- Adding statements

static bool has_parts(const Frame *frame)
{
    return frame->unit || frame->stmt->kind == STMT_BLOCK;
}

static StmtVec *specification_of(const Frame *frame)
{
    return frame->unit ? &frame->unit->specification : &frame->stmt->specification;
}

static StmtVec *body_of(const Frame *frame)
{
    if (frame->unit)
        return &frame->unit->body;
    Stmt *stmt = frame->stmt;
    if (stmt_has_arms(stmt))
        return stmt->arms.count ? &VEC_LAST(&stmt->arms).body : NULL;
    return frame->after_contains ? &stmt->bindings : &stmt->body;
}

bool in_specification_part(Parser *parser)
{
    const Frame *frame = top_frame(parser);
    return frame->unit && !frame->in_body;
}

// A declaration follows, so the statements that looked like statement functions are.
static void settle_functions(Parser *parser, Frame *frame)
{
    const StmtVec *specification = specification_of(frame);
    for (; frame->undecided; frame->undecided--) {
        Stmt *stmt = specification->items[specification->count - frame->undecided];
        if (stmt->may_define_function) {
            stmt->kind = STMT_STATEMENT_FUNCTION;
            stmt->may_define_function = false;
            stmt->declaration = ARENA_NEW(parser->arena, Declaration);
        }
    }
}

// Ends the specification part. What was undecided leads the body, apart from declarations.
static void begin_body(Parser *parser, Frame *frame)
{
    if (frame->in_body || !has_parts(frame))
        return;
    frame->in_body = true;
    StmtVec *specification = specification_of(frame);
    const size_t count = specification->count;
    specification->count -= frame->undecided;
    for (size_t i = specification->count; i < count; i++) {
        Stmt *stmt = specification->items[i];
        const bool declares = stmt->kind == STMT_NAMELIST ||
                              (stmt->kind == STMT_DIRECTIVE && stmt->directive->placement == PLACE_DECLARATIVE);
        VEC_PUSH(parser->arena, declares ? specification : body_of(frame), stmt);
    }
    frame->undecided = 0;
}

// Why a statement cannot stand in the innermost frame, or NULL.
static const char *misplacement(const Frame *frame, Part part)
{
    if (frame->unit && frame->after_contains)
        return "only procedures can follow 'contains'";
    if (!body_of(frame))
        return "no statement can come before the first case";
    if (part == PART_SPECIFICATION && frame->in_body)
        return "a declaration cannot follow an executable statement";
    if (part != PART_EXECUTION)
        return NULL;
    if (frame->stmt)
        return frame->stmt->kind < STMT_IF ? "an executable statement cannot stand in a definition" : NULL;
    const UnitKind kind = frame->unit->kind;
    if (kind == UNIT_MODULE || kind == UNIT_SUBMODULE || kind == UNIT_BLOCK_DATA || frame->unit->is_interface)
        return "an executable statement cannot stand among these declarations";
    return NULL;
}

bool has_place_for(Parser *parser, Part part)
{
    const Frame *frame = top_frame(parser);
    const bool in_definition = frame && frame->stmt && frame->stmt->kind < STMT_INTERFACE;
    return frame && !in_definition && !misplacement(frame, part);
}

void add_stmt(Parser *parser, Stmt *stmt, Part part)
{
    Frame *frame = top_frame(parser);
    const char *problem = misplacement(frame, part);
    if (problem) {
        report(parser, stmt->where, "%s", problem);
        return;
    }
    if (part == PART_EXECUTION)
        begin_body(parser, frame);
    if (frame->in_body || !has_parts(frame)) {
        VEC_PUSH(parser->arena, body_of(frame), stmt);
        return;
    }
    if (part == PART_SPECIFICATION)
        settle_functions(parser, frame);
    frame->undecided += frame->undecided || stmt->may_define_function;
    VEC_PUSH(parser->arena, specification_of(frame), stmt);
}

// ---- Closing

static Location frame_location(const Frame *frame)
{
    return frame->unit ? frame->unit->begin.where : frame->stmt->where;
}

static bool is_loop(const Frame *frame)
{
    return frame->stmt && frame->stmt->kind >= STMT_DO && frame->stmt->kind <= STMT_DO_CONCURRENT;
}

// Reports each frame above `depth`, and drops it.
static void abandon_frames(Parser *parser, int depth)
{
    for (; parser->depth > depth; parser->depth--) {
        const Frame *frame = top_frame(parser);
        if (is_loop(frame) && frame->stmt->loop->end_label)
            report(parser, frame_location(frame), "this loop never reaches its label %u", frame->stmt->loop->end_label);
        else
            report(parser, frame_location(frame), "this has no 'end %s'", frame->end_word);
    }
}

// A branch to an `end` statement lands on a `continue` at the end of the innermost frame.
static void add_landing(Parser *parser)
{
    if (!parser->statement->label || !has_place_for(parser, PART_EXECUTION))
        return;
    Stmt *landing = new_stmt(parser, STMT_CONTINUE, statement_begin(parser));
    landing->span.end = landing->span.begin;
    landing->label = parser->statement->label;
    add_stmt(parser, landing, PART_EXECUTION);
}

static void close_frame(Parser *parser)
{
    Frame *frame = top_frame(parser);
    const bool lands_after = frame->stmt && stmt_has_arms(frame->stmt);
    begin_body(parser, frame);
    *(frame->unit ? &frame->unit->end : &frame->stmt->end) = statement_mark(parser);
    frame->after_contains = false;
    if (!lands_after)
        add_landing(parser);
    parser->depth--;
    if (lands_after)
        add_landing(parser);
    if (!parser->depth && parser->has_directives) {
        nest_directives(parser, frame->unit);
        parser->has_directives = false;
    }
}

void expect_closing_name(Parser *parser, Name name)
{
    const char *begin = parser->at;
    const Name written = accept_name(parser);
    if (written && written != name && name)
        fail_at(parser, begin, "expected the name '%s', but found '%s'", name, written);
    if (written && !name && !parser->error_count)
        fail_at(parser, begin, "what this belongs to has no name");
}

// The depth of the innermost frame that `end word` closes, or 0. A bare `end` closes a unit.
static int find_frame(const Parser *parser, const char *word)
{
    for (int depth = parser->depth; depth > 0; depth--) {
        const Frame *frame = &parser->frames[depth - 1];
        if (word ? !strcmp(frame->end_word, word) : frame->unit != NULL)
            return depth;
    }
    return 0;
}

static const char *accept_end_word(Parser *parser)
{
    if (accept(parser, top_frame(parser)->end_word))
        return top_frame(parser)->end_word;
    for (size_t i = 0; i < COUNT_OF(end_words); i++)
        if (accept(parser, end_words[i]))
            return end_words[i];
    if (*parser->at)
        fail_expected(parser, arena_format(parser->arena, "'%s' after 'end'", top_frame(parser)->end_word));
    return NULL;
}

void parse_end(Parser *parser)
{
    const char *word = accept_end_word(parser);
    const int depth = find_frame(parser, word);
    if (!depth)
        fail_at(parser, statement_begin(parser), "this 'end %s' closes nothing; the next to come is 'end %s'", word,
                top_frame(parser)->end_word);
    abandon_frames(parser, depth);
    const Frame frame = *top_frame(parser);
    close_frame(parser);
    if (frame.stmt && (frame.stmt->kind == STMT_INTERFACE || frame.stmt->kind == STMT_CHANGE_TEAM))
        parser->at += strlen(parser->at);
    else
        expect_closing_name(parser, frame.unit ? frame.unit->name : frame.stmt->name);
}

void parse_contains(Parser *parser)
{
    if (!top_frame_is(parser, STMT_TYPE))
        abandon_frames(parser, find_frame(parser, NULL));
    Frame *frame = top_frame(parser);
    if (frame->after_contains)
        fail_at(parser, statement_begin(parser), "this is a second 'contains'");
    if (frame->unit) {
        begin_body(parser, frame);
        frame->unit->contains_mark = statement_mark(parser);
    }
    frame->after_contains = true;
}

void close_labelled_loops(Parser *parser)
{
    const uint32_t label = parser->statement->label;
    Stmt *inner = NULL;
    for (const Frame *frame; (frame = top_frame(parser)) && is_loop(frame) && frame->stmt->loop->end_label == label;) {
        if (frame->stmt->span.begin == parser->statement->span.begin)
            return;
        if (inner)
            inner->loop->shares_end = true;
        inner = frame->stmt;
        inner->end = statement_mark(parser);
        parser->depth--;
    }
}

void close_file(Parser *parser)
{
    // The others would only repeat the innermost one's fault.
    if (parser->depth)
        abandon_frames(parser, parser->depth - 1);
}
