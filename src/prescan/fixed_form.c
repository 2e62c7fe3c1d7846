// Fixed source form: Fortran 2018, 6.3.3, with tabs in the label field and Hollerith constants.
#include "prescan/characters.h"
#include "prescan/form.h"

#include <string.h>

enum { LABEL_COLUMNS = 5, MARGIN_COLUMNS = 6, MAX_HOLLERITH = 1 << 20 };

typedef struct FixedLine {
    const char *begin, *end; // its statement field
    const char *bad_label;   // a character of the label field that is no digit
    size_t padding;          // blanks that fill the field
    uint32_t label;
    Sentinel sentinel;
    bool is_comment, is_continuation;
} FixedLine;

// Reads the label field from column `column` on, and the continuation column.
static void read_margin(FixedLine *line, const char *text, int column)
{
    const char *at = text + column;
    for (; at < text + LABEL_COLUMNS && *at != '\n' && *at != '\t'; at++) {
        if (is_digit(*at))
            line->label = 10 * line->label + (uint32_t)(*at - '0');
        else if (*at == '!' && !line->bad_label)
            line->is_comment = true;
        else if (!is_blank(*at) && !line->bad_label)
            line->bad_label = at;
    }
    if (*at == '\t') {
        line->is_continuation = at[1] >= '1' && at[1] <= '9';
        at += 1 + line->is_continuation;
    } else if (*at != '\n') {
        line->is_continuation = !is_blank(*at) && *at != '0';
        at++;
    }
    line->begin = at;
}

static FixedLine classify(const Cutter *cutter, size_t index)
{
    const Source *source = cutter->source;
    const char *text = source->text + source->lines.items[index].begin;
    FixedLine line = {.end = source->text + source->lines.items[index].end};
    if (strchr("cC*!dD", text[0])) {
        line.sentinel = to_lower(text[0]) == 'd' ? SENTINEL_NONE : cutter_sentinel(cutter, text + 1);
        if (!line.sentinel)
            return (FixedLine){.is_comment = true};
    }
    read_margin(&line, text, line.sentinel ? LABEL_COLUMNS : 0);
    if (source->fixed_line_length > MARGIN_COLUMNS) {
        const size_t width = (size_t)source->fixed_line_length - MARGIN_COLUMNS,
                     length = (size_t)(line.end - line.begin);
        if (length > width)
            line.end = line.begin + width;
        else
            line.padding = width - length;
    }
    const char *first = skip_blanks(line.begin);
    if (!line.is_continuation && !line.label && !line.bad_label && (first >= line.end || *first == '!'))
        line.is_comment = true;
    return line;
}

// The length of the Hollerith constant at `h`, or 0 if that is just a letter. `pending` starts what is not yet added.
static size_t hollerith_length(const Cutter *cutter, const char *pending, const char *h)
{
    const char *digits = h;
    while (digits > pending && is_digit(digits[-1]))
        digits--;
    if (digits == h || cutter->statement.sentinel || (digits == pending && cutter_is_empty(cutter)))
        return 0;
    const char before = *(digits > pending ? digits - 1 : cutter->clean.data + cutter->clean.length - 1);
    // After `*`, it is a repeated value in `data`, but `real*8 h` elsewhere.
    const bool in_data =
        !cutter_is_empty(cutter) && skip_prefix(cutter->clean.data + cutter->statement.span.begin, "data");
    if (!strchr("(,/=.", before) && !(before == '*' && in_data))
        return 0;
    size_t length = 0;
    for (; digits < h && length < MAX_HOLLERITH; digits++)
        length = 10 * length + (size_t)(*digits - '0');
    return length;
}

// Adds the statement field without its blanks. `hollerith` counts the characters that a constant still lacks.
static void read_field(Cutter *cutter, const FixedLine *line, size_t *hollerith)
{
    const char *pending = line->begin, *at = pending;
    for (; at < line->end; at++) {
        const char c = *at;
        if (*hollerith) {
            --*hollerith;
        } else if (cutter->quote) {
            if (c == cutter->quote)
                cutter->quote = 0;
            at += c == '\\' && cutter->options->backslash_escapes && at + 1 < line->end;
        } else if (is_quote(c)) {
            cutter->quote = c;
        } else if (c == '!') {
            break;
        } else if (to_lower(c) == 'h') {
            *hollerith = hollerith_length(cutter, pending, at);
        } else if (is_blank(c) || (c == ';' && !line->sentinel)) {
            cutter_add(cutter, pending, at);
            pending = at + 1;
            if (c == ';')
                cutter_end_statement(cutter);
        }
    }
    cutter_add(cutter, pending, at);
    for (size_t i = 0; i < line->padding && (cutter->quote || *hollerith); i++) {
        text_add_char(&cutter->clean, ' ');
        *hollerith -= *hollerith > 0;
    }
}

void cut_fixed_form(Cutter *cutter)
{
    size_t hollerith = 0;
    for (size_t index = 0; index < cutter->source->lines.count && !cutter->failed; index++) {
        const FixedLine line = classify(cutter, index);
        if (line.is_comment)
            continue;
        const bool continues = line.is_continuation && line.sentinel == cutter->statement.sentinel;
        if (!continues) {
            cutter_end_statement(cutter);
            cutter->statement.label = line.label;
            cutter->statement.sentinel = line.sentinel;
            cutter->statement.first_line = (uint32_t)index;
            hollerith = 0;
        }
        cutter->line = (uint32_t)index;
        if (line.bad_label)
            cutter_error(cutter, line.bad_label,
                         "in fixed form, columns 1 to 5 may only hold a label (-Mfree reads free form)");
        else if (line.is_continuation && !continues && line.sentinel != SENTINEL_OMP)
            cutter_error(cutter, line.begin - 1, "this continuation line follows nothing that it could continue");
        read_field(cutter, &line, &hollerith);
    }
    cutter_end_statement(cutter);
}
