#include "prescan/form.h"

#include "prescan/characters.h"

void cutter_add(Cutter *cutter, const char *begin, const char *end)
{
    if (begin == end)
        return;
    if (cutter_is_empty(cutter) && !cutter->statement.label)
        cutter->statement.first_line = cutter->line;
    const SourcePiece piece = {(uint32_t)cutter->clean.length, (uint32_t)(begin - cutter->source->text), cutter->line};
    VEC_PUSH(cutter->arena, &cutter->source->pieces, piece);
    text_append(&cutter->clean, begin, (size_t)(end - begin));
}

bool cutter_is_empty(const Cutter *cutter)
{
    return cutter->clean.length == cutter->statement.span.begin;
}

void cutter_end_statement(Cutter *cutter)
{
    Text *clean = &cutter->clean;
    Source *source = cutter->source;
    while (!cutter_is_empty(cutter) && is_blank(clean->data[clean->length - 1]))
        clean->length--;
    while (source->pieces.count && VEC_LAST(&source->pieces).clean >= clean->length)
        source->pieces.count--;
    if (!cutter_is_empty(cutter)) {
        cutter->statement.span.end = (uint32_t)clean->length;
        cutter->statement.last_line = cutter->line;
        VEC_PUSH(cutter->arena, &source->statements, cutter->statement);
        text_append(clean, "", 1);
    } else if (cutter->statement.label) {
        cutter_error(cutter, source->text + source->lines.items[cutter->line].begin, "this label has no statement");
    }
    cutter->statement = (SourceStatement){.span.begin = (uint32_t)clean->length};
    cutter->quote = 0;
}

void cutter_error(Cutter *cutter, const char *at, const char *message)
{
    const SourceLine *line = &cutter->source->lines.items[cutter->line];
    const Location where = {line->file, line->line, (uint32_t)(at - cutter->source->text) - line->begin + 1};
    if (!cutter->failed)
        diag_error(cutter->diagnostics, where, "%s", message);
    cutter->failed = true;
}

Sentinel cutter_sentinel(const Cutter *cutter, const char *at)
{
    if (cutter->options->openmp && skip_prefix(at, "$omp"))
        return SENTINEL_OMP;
    return cutter->options->openacc && skip_prefix(at, "$acc") ? SENTINEL_ACC : SENTINEL_NONE;
}
