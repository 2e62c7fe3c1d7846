// driver/option_table.h: the rows of options.def, and what each does to the options being read.
#pragma once
#include "driver/options.h"

typedef enum OptionForm {
    EXACT,
    JOINED,   // its value follows at once, and may be empty
    NUMBER,   // the same, but digits
    LIST,     // the same, but split at commas
    SEPARATE, // its value is the next argument
    VALUE,    // JOINED or SEPARATE
} OptionForm;

typedef struct OptionReader {
    Arena *arena;
    Diagnostics *diagnostics;
    Options *options;
    const char *language;  // of the last -x
    const char *host_only; // the last such flag
} OptionReader;

typedef struct Option Option;

struct Option {
    const char *spelling; // NULL for a heading
    OptionForm form;
    void (*take)(OptionReader *reader, const Option *option, const char *value);
    const char *text; // the flags, word or reason
    size_t offset;    // of the field
    int number;       // for the field; or the role
    const char *help;
};

// Takes the flag; `next` is the argument after it, or NULL. Returns whether that was used as its value.
bool option_take(OptionReader *reader, const char *flag, const char *next);
void option_pass(OptionReader *reader, Role role, const char *argument);
