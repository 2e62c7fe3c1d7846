// Times the prescanner and the parser, with both models' directives active.
//
//   parse_speed [-I FOLDER] [-D MACRO[=TEXT]] [-ffixed-line-length-N] FILE...
//
// It counts the lines of the files that it is given, not those that they include. Exits with 1 after any error.
#include "base/file.h"
#include "parse/parse.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

typedef struct Totals {
    size_t files, lines;
    double seconds;
} Totals;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static size_t count_lines(const char *path)
{
    Arena arena = {0};
    size_t lines = 0;
    for (const char *at = file_read(&arena, path, NULL); at && (at = strchr(at, '\n')); at++)
        lines++;
    arena_free(&arena);
    return lines;
}

static void parse_file(Diagnostics *diagnostics, PrescanOptions options, const char *path, Totals *totals)
{
    const char *suffix = path_suffix(path);
    options.form = !strcasecmp(suffix, ".f") || !strcasecmp(suffix, ".for") ? FORM_FIXED : FORM_FREE;
    options.preprocess = suffix[0] && suffix[1] == 'F';
    const double start = now();
    Arena arena = {0};
    const Source *source = prescan_file(&arena, diagnostics, &options, path);
    if (source)
        parse_source(&arena, diagnostics, source);
    arena_free(&arena);
    totals->seconds += now() - start;
    totals->files++;
    totals->lines += count_lines(path);
}

int main(int count, char **arguments)
{
    static const char line_length_flag[] = "-ffixed-line-length-";
    Arena arena = {0};
    Diagnostics diagnostics = {.stream = stderr};
    PrescanOptions options = {.openmp = true, .openacc = true};
    Totals totals = {0};
    for (int i = 1; i < count; i++) {
        const char *argument = arguments[i];
        if (!strncmp(argument, "-I", 2) || !strncmp(argument, "-D", 2)) {
            const char *value = argument[2] || i + 1 == count ? argument + 2 : arguments[++i];
            VEC_PUSH(&arena, argument[1] == 'I' ? &options.include_directories : &options.macros, value);
        } else if (!strncmp(argument, line_length_flag, strlen(line_length_flag))) {
            options.fixed_line_length = (int)strtol(argument + strlen(line_length_flag), NULL, 10);
        } else {
            parse_file(&diagnostics, options, argument, &totals);
        }
    }
    const int errors = diagnostics.error_count;
    printf("%zu files, %zu lines, %d errors, %.0f lines a second of processor time\n", totals.files, totals.lines,
           errors, totals.files ? (double)totals.lines / totals.seconds : 0.0);
    diag_free(&diagnostics);
    arena_free(&arena);
    return errors > 0;
}
