#include "prescan/prescan.h"

#include "base/file.h"
#include "prescan/expand.h"
#include "prescan/form.h"

#include <errno.h>
#include <string.h>

enum { STANDARD_LINE_LENGTH = 72 };

static void apply_macro_option(Prescanner *prescanner, const char *option)
{
    if (option[0] == '-') {
        macros_undefine(&prescanner->macros, option + 1, strlen(option + 1));
        return;
    }
    const int name_length = (int)strcspn(option, "=");
    const char *value = option[name_length] ? option + name_length + 1 : "1";
    const char *definition =
        arena_format(prescanner->arena, "%.*s %.*s", name_length, option, (int)strcspn(value, "\n"), value);
    if (!macros_define(&prescanner->macros, definition)) {
        diag_error(prescanner->diagnostics, (Location){0}, "in '-D%s': %s", option, prescanner->macros.error);
        prescanner->stopped = true;
    }
}

// Fills in a Source up to its expanded text and lines. Returns NULL after an error.
static Source *expand(Prescanner *prescanner, const char *path, const char *text, size_t length)
{
    const PrescanOptions *options = prescanner->options;
    Source *source = prescanner->source = ARENA_NEW(prescanner->arena, Source);
    source->path = name_of(path);
    source->form = options->form;
    source->fixed_line_length = options->fixed_line_length ? options->fixed_line_length : STANDARD_LINE_LENGTH;
    source->backslash_escapes = options->backslash_escapes;
    if (options->preprocess) {
        macros_init(&prescanner->macros, prescanner->arena);
        VEC_EACH (option, &options->macros)
            apply_macro_option(prescanner, *option);
    }
    expand_text(prescanner, source->path, text, length, options->preprocess);
    source->text = arena_string(prescanner->arena, text_string(&prescanner->text), prescanner->text.length);
    source->text_length = (uint32_t)prescanner->text.length;
    text_free(&prescanner->text);
    return prescanner->stopped ? NULL : source;
}

static Source *expand_file(Prescanner *prescanner, const char *path)
{
    Arena contents = {0};
    size_t length;
    const char *text = file_read(&contents, path, &length);
    if (!text)
        diag_error(prescanner->diagnostics, (Location){0}, "cannot read '%s': %s", path, strerror(errno));
    Source *source = text ? expand(prescanner, path, text, length) : NULL;
    arena_free(&contents);
    return source;
}

static Source *cut_statements(const Prescanner *prescanner, Source *source)
{
    if (!source)
        return NULL;
    Cutter cutter = {.arena = prescanner->arena,
                     .diagnostics = prescanner->diagnostics,
                     .options = prescanner->options,
                     .source = source};
    if (source->form == FORM_FIXED)
        cut_fixed_form(&cutter);
    else
        cut_free_form(&cutter);
    if (cutter.clean.length > MAX_SOURCE_BYTES) {
        diag_error(cutter.diagnostics, (Location){source->path, 0, 0},
                   "the source is larger than %d bytes once expanded", MAX_SOURCE_BYTES);
        cutter.failed = true;
    }
    source->clean = arena_string(cutter.arena, text_string(&cutter.clean), cutter.clean.length);
    source->clean_length = (uint32_t)cutter.clean.length;
    text_free(&cutter.clean);
    return cutter.failed ? NULL : source;
}

Source *prescan_file(Arena *arena, Diagnostics *diagnostics, const PrescanOptions *options, const char *path)
{
    Prescanner prescanner = {.arena = arena, .diagnostics = diagnostics, .options = options};
    return cut_statements(&prescanner, expand_file(&prescanner, path));
}

Source *prescan_text(Arena *arena, Diagnostics *diagnostics, const PrescanOptions *options, const char *path,
                     const char *text, size_t length)
{
    Prescanner prescanner = {.arena = arena, .diagnostics = diagnostics, .options = options};
    return cut_statements(&prescanner, expand(&prescanner, path, arena_string(arena, text, length), length));
}

static void add_line_marker(Text *output, Name file, uint32_t line)
{
    text_format(output, "# %u \"", line);
    for (const char *at = file; *at; at++) {
        if (*at == '"' || *at == '\\')
            text_add_char(output, '\\');
        text_append(output, *at == '\n' ? "?" : at, 1);
    }
    text_add(output, "\"\n");
}

bool preprocess_file(Arena *arena, Diagnostics *diagnostics, const PrescanOptions *options, const char *path,
                     Text *output, StringVec *included)
{
    enum { LONGEST_GAP = 8 }; // filled with empty lines rather than a marker
    Prescanner prescanner = {.arena = arena, .diagnostics = diagnostics, .options = options, .only_preprocess = true};
    const Source *source = expand_file(&prescanner, path);
    if (!source)
        return false;
    Name file = source->path;
    uint32_t next = 1;
    add_line_marker(output, file, next);
    VEC_EACH (line, &source->lines) {
        if (line->file != file || line->line < next || line->line > next + LONGEST_GAP)
            add_line_marker(output, file = line->file, next = line->line);
        for (; next < line->line; next++)
            text_add_char(output, '\n');
        text_append(output, source->text + line->begin, line->end + 1 - line->begin);
        next++;
    }
    for (size_t i = 0; included && i < source->included.count; i++)
        VEC_PUSH(arena, included, source->included.items[i]);
    return true;
}
