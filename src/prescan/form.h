// prescan/form.h: cutting the expanded text into clean statements. Private to the prescanner.
#pragma once
#include "prescan/prescan.h"

typedef struct Cutter {
    Arena *arena;
    Diagnostics *diagnostics;
    const PrescanOptions *options;
    Source *source;
    Text clean;                // becomes source->clean
    SourceStatement statement; // the one being built
    uint32_t line;             // the index of the line being read
    char quote;                // of the string that is open
    bool failed;
} Cutter;

void cut_free_form(Cutter *cutter);
void cut_fixed_form(Cutter *cutter);

// Adds characters of the current line to the statement.
void cutter_add(Cutter *cutter, const char *begin, const char *end);
// Ends the statement, dropping it if it is empty, and starts the next.
void cutter_end_statement(Cutter *cutter);
bool cutter_is_empty(const Cutter *cutter);
// Reports the first error of a file. `at` is in the current line.
void cutter_error(Cutter *cutter, const char *at, const char *message);
// The active sentinel that `at` names, as in "$omp" or "$acc".
Sentinel cutter_sentinel(const Cutter *cutter, const char *at);
