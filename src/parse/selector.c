#include "parse/selector.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

// From the outermost, in the order in which they normally nest.
static const struct {
    const char *name;
    Leaves leaf;
} construct_traits[] = {
    {"target", OMP_TARGET}, {"teams", OMP_TEAMS}, {"parallel", OMP_PARALLEL}, {"do", OMP_DO}, {"simd", OMP_SIMD}};

enum { CONSTRUCT_COUNT = COUNT_OF(construct_traits), MAX_SCORE = INT32_MAX };

// Programs name nvfortran's vendor to get the directives that suit its GPUs.
static const struct {
    const char *name, *on_host[4], *on_device[4];
    int64_t score;
} named_traits[] = {
    {"kind", {"any", "host", "cpu"}, {"any", "nohost", "gpu"}, 1 << CONSTRUCT_COUNT},
    {"arch", {"x86_64", "x86"}, {"nvptx", "nvptx64"}, 2 << CONSTRUCT_COUNT},
    {"vendor", {"nvidia"}, {"nvidia"}, 0},
    {"extension", {NULL}, {NULL}, 0},
};

typedef enum Verdict { VERDICT_NO, VERDICT_YES, VERDICT_UNDECIDED } Verdict;

static bool is_among(const Expr *property, const char *const *words)
{
    while (*words && !(property->name && !strcasecmp(property->name, *words)))
        words++;
    return *words != NULL;
}

static Verdict judge_condition(const Expr *condition)
{
    while (condition->kind == EXPR_PAREN)
        condition = condition->left;
    return condition->kind != EXPR_LOGICAL ? VERDICT_UNDECIDED : condition->truth ? VERDICT_YES : VERDICT_NO;
}

static Verdict judge_trait(const Expr *trait, Leaves constructs, int64_t *score)
{
    const char *name = expr_root(trait)->name;
    if (!strcmp(trait->keyword, "target_device") || (trait->right && trait->right->kind != EXPR_INTEGER))
        return VERDICT_UNDECIDED;
    if (trait->right) {
        const long long given = strtoll(trait->right->name, NULL, 10);
        *score += given < MAX_SCORE ? given : MAX_SCORE;
    }
    if (!strcmp(name, "condition") && trait->items.count == 1)
        return judge_condition(trait->items.items[0]);
    for (size_t i = 0; i < COUNT_OF(construct_traits); i++)
        if (!strcmp(name, construct_traits[i].name)) {
            *score += INT64_C(1) << i;
            return constructs & construct_traits[i].leaf ? VERDICT_YES : VERDICT_NO;
        }
    for (size_t i = 0; i < COUNT_OF(named_traits); i++) {
        if (strcmp(name, named_traits[i].name) != 0)
            continue;
        *score += named_traits[i].score;
        VEC_EACH (property, &trait->items)
            if (!is_among(*property, constructs & OMP_TARGET ? named_traits[i].on_device : named_traits[i].on_host))
                return VERDICT_NO;
        return VERDICT_YES;
    }
    // One build serves several instruction sets, and no `dispatch` construct is accepted.
    return !strcmp(name, "isa") || !strcmp(name, "dispatch") ? VERDICT_NO : VERDICT_UNDECIDED;
}

void selector_consider(Choice *choice, const Clause *clause, Leaves constructs)
{
    int64_t score = 0;
    const Expr *undecided = NULL;
    VEC_EACH (trait, &clause->items) {
        Verdict verdict = judge_trait(*trait, constructs, &score);
        if (*trait == choice->assumed)
            verdict = choice->assumption ? VERDICT_YES : VERDICT_NO;
        if (verdict == VERDICT_NO)
            return;
        undecided = verdict == VERDICT_UNDECIDED ? *trait : undecided;
    }
    if (undecided)
        choice->undecided = undecided;
    else if (!choice->best || score > choice->score ||
             (score == choice->score && clause->items.count > choice->best->items.count))
        *choice = (Choice){choice->assumed, choice->assumption, clause, score, choice->undecided};
}

// The variant, in the place of the metadirective. NULL if it cannot be decided, or cannot stand there.
static Directive *choose_variant(Arena *arena, const Stmt *stmt, Leaves constructs, Choice *choice)
{
    const Directive *meta = stmt->directive;
    VEC_EACH (clause, &meta->clauses)
        if (clause->kind == CLAUSE_WHEN)
            selector_consider(choice, clause, constructs);
    const Clause *clause = choice->best ? choice->best : directive_find(meta, CLAUSE_OTHERWISE);
    Directive variant = {.model = MODEL_OMP, .leaves = OMP_NOTHING, .name = "nothing"};
    if (clause && clause->variant)
        variant = *clause->variant;
    const bool governs = variant.placement >= PLACE_BLOCK;
    if (choice->undecided || (variant.leaves != OMP_NOTHING && governs != (stmt->kind == STMT_CONSTRUCT)))
        return NULL;
    variant.as_variant = variant.span;
    variant.span = meta->span;
    variant.where = meta->where;
    variant.is_variant = true;
    return arena_copy(arena, &variant, sizeof variant);
}

// One condition may choose between a region and code for the host, which are compiled separately in any case.
static Directive *choose_region(Arena *arena, const Stmt *stmt, Leaves constructs, const Expr *trait)
{
    if (constructs & REGION_LEAVES || strcmp(expr_root(trait)->name, "condition") != 0 || trait->items.count != 1 ||
        (trait->right && trait->right->kind != EXPR_INTEGER))
        return NULL;
    for (int truth = 0; truth < 2; truth++) {
        Directive *region = choose_variant(arena, stmt, constructs, &(Choice){trait, .assumption = truth});
        Directive *host = choose_variant(arena, stmt, constructs, &(Choice){trait, .assumption = !truth});
        if (region && host && region->leaves & OMP_TARGET && !directive_is_offload(host)) {
            region->fallback = (Fallback){host, trait->items.items[0], !truth};
            return region;
        }
    }
    return NULL;
}

void metadirective_settle(Arena *arena, Stmt *stmt, Leaves constructs)
{
    if (stmt->directive->leaves != OMP_METADIRECTIVE || stmt->directive->problem)
        return;
    Choice choice = {0};
    Directive *here = choose_variant(arena, stmt, constructs, &choice);
    Directive *on_device = choose_variant(arena, stmt, constructs | OMP_TARGET, &(Choice){0});
    if (choice.undecided)
        here = choose_region(arena, stmt, constructs, choice.undecided);
    if (!here)
        return;
    here->on_device = on_device ? on_device : stmt->directive;
    stmt->directive = here;
}
