#include "parse/parser.h"

enum { LONGEST_WORD = 48 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

// Insertions, deletions, replacements and swaps of neighbours.
static size_t edit_distance(const char *word, size_t length, const char *candidate, size_t candidate_length)
{
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= length; i++) {
        for (size_t j = 0; j <= candidate_length; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            const size_t replaced = cost[i - 1][j - 1] + (to_lower(word[i - 1]) != candidate[j - 1]);
            cost[i][j] = smaller(replaced, smaller(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && to_lower(word[i - 1]) == candidate[j - 2] &&
                to_lower(word[i - 2]) == candidate[j - 1])
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[length][candidate_length];
}

void suggestion_consider(Suggestion *suggestion, const char *candidate, size_t length)
{
    if (length > LONGEST_WORD || suggestion->length > LONGEST_WORD)
        return;
    const size_t distance = edit_distance(suggestion->word, suggestion->length, candidate, length);
    if (distance > (length + 2) / 4 || (suggestion->best && distance >= suggestion->best_distance))
        return;
    suggestion->best = candidate;
    suggestion->best_length = length;
    suggestion->best_distance = distance;
}

const char *suggestion_text(Arena *arena, const Suggestion *suggestion)
{
    if (!suggestion->best || !suggestion->best_distance)
        return "";
    return arena_format(arena, "; did you mean '%.*s'?", (int)suggestion->best_length, suggestion->best);
}
