#include "link/figures.h"

#include "base/arena.h"
#include "link/toolchain.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// The calls that the GPU's own libraries make or serve, such as the slow paths of `sin` and `pow`.
static const char *const library_prefixes[] = {"__internal", "__nv", "__cuda", "vprintf", "malloc", "free"};

// A copy of the text from `opening` up to the next `closing`, or to its end; NULL if it has no `opening`.
static char *part_of(Arena *arena, const char *text, const char *opening, const char *closing)
{
    const char *start = strstr(text, opening);
    if (!start)
        return NULL;
    start += strlen(opening);
    const char *end = strstr(start, closing);
    return arena_string(arena, start, end ? (size_t)(end - start) : strlen(start));
}

// The sum of the numbers that stand before the words, as the 8 of "8 bytes stack frame".
static long total_before(const char *text, const char *words)
{
    long total = 0;
    for (const char *at = text; (at = strstr(at, words)); at++) {
        const char *digits = at;
        while (digits > text && isdigit((unsigned char)digits[-1]))
            digits--;
        total += strtol(digits, NULL, 10);
    }
    return total;
}

// `call` is what follows the opcode: ".uni (result), callee, (arguments);", over several lines.
static bool calls_library(const char *call)
{
    const char *callee = call + strcspn(call, " \t\n");
    callee += strspn(callee, " \t\n");
    if (*callee == '(')
        callee += strcspn(callee, ")");
    callee += strspn(callee, "), \t\n");
    for (size_t i = 0; i < COUNT_OF(library_prefixes); i++)
        if (starts_with(callee, library_prefixes[i]))
            return true;
    return false;
}

static long count_calls(const char *body)
{
    long count = 0;
    for (const char *call = body; (call = strstr(call, "call")); call++)
        if (call > body && isspace((unsigned char)call[-1]) && (call[4] == '.' || isspace((unsigned char)call[4])))
            count += !calls_library(call + 4);
    return count;
}

bool figures_read(const char *kernel, const char *log, const char *ptx, Figures *figures)
{
    Arena arena = {0};
    const char *properties =
        part_of(&arena, log, arena_format(&arena, "entry function '%s'", kernel), "entry function");
    const char *body = part_of(&arena, ptx, arena_format(&arena, ".entry %s(", kernel), "\n}\n");
    const bool is_found = properties && body;
    // The log lists a kernel's callees after it, so the sums take them in.
    if (is_found)
        *figures = (Figures){
            .registers = total_before(properties, " registers"),
            .stack_bytes = total_before(properties, " bytes stack frame"),
            .spill_bytes =
                total_before(properties, " bytes spill stores") + total_before(properties, " bytes spill loads"),
            .device_calls = count_calls(body),
        };
    arena_free(&arena);
    return is_found;
}
