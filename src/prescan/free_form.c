// Free source form: Fortran 2018, 6.3.2.
#include "prescan/characters.h"
#include "prescan/form.h"

#include <string.h>

typedef struct FreeLine {
    const char *at; // its first character after blanks and the sentinel
    Sentinel sentinel;
    bool is_comment;
} FreeLine;

// nvfortran takes `!$accend kernels`, though a blank is required. Most other words make a comment, as in `!$accuracy`.
static bool starts_acc_directive(const char *at)
{
    static const char *const words[] = {"atomic",   "cache",   "data",      "declare", "end",
                                        "enter",    "exit",    "host_data", "kernels", "loop",
                                        "parallel", "routine", "serial",    "update",  "wait"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *after = skip_prefix(at, words[i]);
        if (after && !is_word_character(*after))
            return true;
    }
    return false;
}

// A line that continues a directive of the kind `continued` needs no blank after its sentinel.
static FreeLine classify(const Cutter *cutter, size_t index, Sentinel continued)
{
    const char *at = skip_blanks(cutter->source->text + cutter->source->lines.items[index].begin);
    if (*at != '!')
        return (FreeLine){at, SENTINEL_NONE, *at == '\n'};
    const Sentinel sentinel = cutter_sentinel(cutter, at + 1);
    if (!sentinel)
        return (FreeLine){at, SENTINEL_NONE, true};
    const char *after = at + strlen("!$omp");
    if (is_word_character(*after) && sentinel != continued &&
        !(sentinel == SENTINEL_ACC && starts_acc_directive(after)))
        return (FreeLine){at, SENTINEL_NONE, true};
    at = skip_blanks(after);
    return (FreeLine){at, sentinel, *at == '\n' || *at == '!'};
}

// Reads the label, if any, at the start of a statement, and returns what follows.
static const char *read_label(Cutter *cutter, const char *at)
{
    at = skip_blanks(at);
    if (cutter->statement.sentinel || cutter->statement.label)
        return at;
    const char *end = at;
    uint32_t label = 0;
    while (is_digit(*end) && label <= MAX_LABEL)
        label = 10 * label + (uint32_t)(*end++ - '0');
    if (end > at && (!label || label > MAX_LABEL))
        cutter_error(cutter, at, "a label must be from 1 to 99999");
    cutter->statement.label = label;
    cutter->statement.first_line = cutter->line;
    return skip_blanks(end);
}

static bool is_continuation_mark(const Cutter *cutter, const char *at)
{
    const char next = *skip_blanks(at + 1);
    return next == '\n' || (next == '!' && !cutter->quote);
}

// Adds the rest of the line, ending a statement at each `;`. Returns the `&` that continues it, or NULL.
static const char *read_line(Cutter *cutter, const char *at)
{
    if (cutter_is_empty(cutter))
        at = read_label(cutter, at);
    for (const char *begin = at;; at++) {
        at += strcspn(at, "\n\t!;&'\"\\");
        const char c = *at;
        if (c == '\n' || (c == '!' && !cutter->quote) || (c == '&' && is_continuation_mark(cutter, at))) {
            const char *end = at;
            while (!cutter->quote && end - begin > 1 && is_blank(end[-1]) && is_blank(end[-2]))
                end--;
            cutter_add(cutter, begin, end);
            return c == '&' ? at : NULL;
        }
        if (cutter->quote) {
            if (c == cutter->quote)
                cutter->quote = 0;
            at += c == '\\' && cutter->options->backslash_escapes && at[1] != '\n';
        } else if (is_quote(c)) {
            cutter->quote = c;
        } else if (c == '\t') {
            *(char *)at = ' '; // in the text for gfortran too, which refuses a tab after `print` or `read`
        } else if (c == ';' && !cutter->statement.sentinel) {
            cutter_add(cutter, begin, at);
            cutter_end_statement(cutter);
            begin = read_label(cutter, at + 1);
            at = begin - 1;
        }
    }
}

// Moves to the line that continues the statement and returns where to go on in it, or NULL if there is none.
static const char *find_continuation(Cutter *cutter)
{
    const Sentinel sentinel = cutter->statement.sentinel;
    size_t bare = 0; // a line with only the sentinel, which ends the directive if no other goes on with it
    for (size_t index = cutter->line + 1; index < cutter->source->lines.count; index++) {
        const FreeLine line = classify(cutter, index, sentinel);
        if (line.is_comment && sentinel && line.sentinel == sentinel)
            bare = index;
        if (line.is_comment || (!sentinel && line.sentinel == SENTINEL_OMP))
            continue;
        if (sentinel && line.sentinel != sentinel) {
            cutter->line = bare ? (uint32_t)bare : cutter->line;
            return bare ? classify(cutter, bare, sentinel).at : NULL;
        }
        cutter->line = (uint32_t)index;
        if (line.sentinel != sentinel)
            cutter_error(cutter, line.at, "a directive cannot stand within a continued statement");
        if (*line.at == '&')
            return line.at + !is_continuation_mark(cutter, line.at);
        if (!cutter->quote && !cutter_is_empty(cutter) && !is_blank(cutter->clean.data[cutter->clean.length - 1]))
            text_add_char(&cutter->clean, ' ');
        return line.at;
    }
    return NULL;
}

void cut_free_form(Cutter *cutter)
{
    for (; cutter->line < cutter->source->lines.count; cutter->line++) {
        const FreeLine line = classify(cutter, cutter->line, SENTINEL_NONE);
        if (line.is_comment)
            continue;
        cutter->statement.sentinel = line.sentinel;
        for (const char *at = line.at, *mark; at && (mark = read_line(cutter, at));) {
            at = find_continuation(cutter);
            // Whether a directive that is cut short matters is for the parser to say.
            if (!at && line.sentinel)
                cutter_add(cutter, mark, mark + 1);
        }
        cutter_end_statement(cutter);
    }
}
