// The rules between the clauses of one directive, where breaking them would leave its meaning open.
#include "parse/parser.h"

#define KIND(kind) (UINT64_C(1) << (kind))
_Static_assert(CLAUSE_OTHER < 64, "a set of clause kinds is one word");

// Kinds that a directive has at most one of.
static const uint64_t single_kinds = KIND(CLAUSE_DEFAULT) | KIND(CLAUSE_DEVICE) | KIND(CLAUSE_ASYNC) |
                                     KIND(CLAUSE_COLLAPSE) | KIND(CLAUSE_TILE) | KIND(CLAUSE_NUM_GANGS) |
                                     KIND(CLAUSE_NUM_WORKERS) | KIND(CLAUSE_VECTOR_LENGTH) | KIND(CLAUSE_THREAD_LIMIT) |
                                     KIND(CLAUSE_NUM_THREADS) | KIND(CLAUSE_SCHEDULE) | KIND(CLAUSE_DIST_SCHEDULE) |
                                     KIND(CLAUSE_BIND) | KIND(CLAUSE_OTHERWISE);

// The kinds that cannot stand beside one of a kind.
static const uint64_t excluded_kinds[CLAUSE_OTHER + 1] = {
    [CLAUSE_SEQ] =
        KIND(CLAUSE_GANG) | KIND(CLAUSE_WORKER) | KIND(CLAUSE_VECTOR) | KIND(CLAUSE_AUTO) | KIND(CLAUSE_INDEPENDENT),
    [CLAUSE_AUTO] = KIND(CLAUSE_INDEPENDENT),
    [CLAUSE_READ] = KIND(CLAUSE_WRITE) | KIND(CLAUSE_UPDATE) | KIND(CLAUSE_CAPTURE),
    [CLAUSE_WRITE] = KIND(CLAUSE_UPDATE),
};

// What may follow OpenACC's `device_type`.
static const uint64_t device_specific_kinds =
    KIND(CLAUSE_ASYNC) | KIND(CLAUSE_WAIT) | KIND(CLAUSE_NUM_GANGS) | KIND(CLAUSE_NUM_WORKERS) |
    KIND(CLAUSE_VECTOR_LENGTH) | KIND(CLAUSE_GANG) | KIND(CLAUSE_WORKER) | KIND(CLAUSE_VECTOR) | KIND(CLAUSE_SEQ) |
    KIND(CLAUSE_AUTO) | KIND(CLAUSE_INDEPENDENT) | KIND(CLAUSE_COLLAPSE) | KIND(CLAUSE_TILE) | KIND(CLAUSE_BIND) |
    KIND(CLAUSE_HINT);

static bool map_type_suits(Leaves leaves, unsigned map)
{
    const unsigned type = map & (MAP_TO | MAP_FROM | MAP_RELEASE | MAP_DELETE);
    if (leaves == OMP_TARGET_EXIT_DATA)
        return type != 0 && type != MAP_TO;
    return !(type & (MAP_RELEASE | MAP_DELETE)) && (leaves != OMP_TARGET_ENTER_DATA || type != MAP_FROM);
}

void check_clause(Parser *parser, const Directive *directive, Clause *clause)
{
    const char *begin = parser->source->clean + clause->span.begin;
    const ClauseKind kind = clause->kind;
    if (!(device_specific_kinds & KIND(kind)))
        clause->device_types = (ExprVec){0};
    if (kind == CLAUSE_MAP && directive->model == MODEL_OMP) {
        if (!map_type_suits(directive->leaves, clause->map))
            fail_at(parser, begin, "this map type is not allowed on '%s'", directive->name);
        // On these two, `tofrom` means the half that applies.
        if (directive->leaves & (OMP_TARGET_ENTER_DATA | OMP_TARGET_EXIT_DATA))
            clause->map &= ~(unsigned)(directive->leaves == OMP_TARGET_ENTER_DATA ? MAP_FROM : MAP_TO);
    }
    VEC_EACH (earlier, &directive->clauses) {
        if (earlier->device_types.items != clause->device_types.items)
            continue;
        if (earlier->kind == kind &&
            ((single_kinds & KIND(kind)) || (kind == CLAUSE_IF && earlier->word == clause->word)))
            fail_at(parser, begin, "this is a second '%s' clause", clause->name);
        if ((excluded_kinds[kind] & KIND(earlier->kind)) || (excluded_kinds[earlier->kind] & KIND(kind)))
            fail_at(parser, begin, "the '%s' clause contradicts '%s'", clause->name, earlier->name);
    }
}
