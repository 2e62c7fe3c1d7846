// From offsets of the clean text back to the expanded text and the user's files.
#include "prescan/macro.h"
#include "prescan/prescan.h"

char *source_text(Arena *arena, const Source *source, Span span)
{
    return arena_string(arena, source->clean + span.begin, span.end - span.begin);
}

// The last piece that starts at or before `offset`.
static size_t find_piece(const Source *source, uint32_t offset)
{
    size_t low = 0, high = source->pieces.count;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        if (source->pieces.items[middle].clean <= offset)
            low = middle;
        else
            high = middle;
    }
    return low;
}

// Blanks that pad or join lines were never written, and are put at the end of their line.
static uint32_t text_offset(const Source *source, const SourcePiece *piece, uint32_t offset)
{
    const uint32_t text = piece->text + (offset - piece->clean), end = source->lines.items[piece->line].end;
    return text < end ? text : end;
}

static uint32_t original_column(const ColumnShift *shift, uint32_t column)
{
    if (!shift || column < shift->output)
        return column;
    const ColumnShift *end = shift + shift->remaining + 1;
    while (end - shift > 1) {
        const ColumnShift *middle = shift + (end - shift) / 2;
        if (middle->output <= column)
            shift = middle;
        else
            end = middle;
    }
    return shift->source + (shift->is_expansion ? 0 : column - shift->output);
}

Location source_location_near(const Source *source, uint32_t offset, size_t *hint)
{
    if (!source->pieces.count)
        return (Location){source->path, 0, 0};
    const SourcePiece *pieces = source->pieces.items;
    const size_t last = source->pieces.count - 1;
    size_t index = *hint;
    index += index < last && pieces[index + 1].clean <= offset;
    if (pieces[index].clean > offset || (index < last && pieces[index + 1].clean <= offset))
        index = find_piece(source, offset);
    *hint = index;
    const SourceLine *line = &source->lines.items[pieces[index].line];
    const uint32_t column = text_offset(source, &pieces[index], offset) - line->begin;
    return (Location){line->file, line->line, original_column(line->shifts, column) + 1};
}

Location source_location(const Source *source, uint32_t offset)
{
    size_t hint = 0;
    return source_location_near(source, offset, &hint);
}

Extent source_extent(const Source *source, Span span)
{
    const SourcePiece *first = &source->pieces.items[find_piece(source, span.begin)];
    const SourcePiece *last = &source->pieces.items[find_piece(source, span.end - 1)];
    const uint32_t end = text_offset(source, last, span.end);
    return (Extent){text_offset(source, first, span.begin), end, first->line, last->line};
}

size_t source_statement_at(const Source *source, uint32_t offset)
{
    size_t low = 0, high = source->statements.count;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        if (source->statements.items[middle].span.begin <= offset)
            low = middle;
        else
            high = middle;
    }
    return low;
}
