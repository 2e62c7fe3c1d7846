// link/section.h: the section in which an object carries its IR. The linker joins those of the objects that it pulls.
#pragma once
#include "base/text.h"
#include "link/toolchain.h"

#define IR_SECTION ".warpfort.ir"

// Appends assembler directives that fill the section with `ir`.
void section_print(Text *assembly, const Text *ir);

typedef struct Section {
    const char *data; // in the toolchain's arena; NULL if there is no such section
    size_t length;
} Section;

// Of an executable or a shared library. Any other file has none.
Section section_read(Toolchain *tools, const char *path);
// Returns false after reporting an error.
bool section_remove(Toolchain *tools, const char *path);
