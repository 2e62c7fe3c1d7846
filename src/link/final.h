// link/final.h: the link that makes the output, from the user's inputs, the compiled kernels and the runtime.
#pragma once
#include "link/binary.h"
#include "link/device_code.h"
#include "link/libraries.h"
#include "link/link.h"

typedef struct Sharing Sharing; // link/sharing.h

typedef struct FinalLink {
    Toolchain *tools;
    const LinkJob *job;
    const Settings *settings;
    const DeviceCode *code; // NULL if nothing offloads
    const Sharing *sharing; // likewise
    const char *probe;      // the output of the first link
    Binary probed;          // its symbols that the loader sees
    Section ir;             // of the objects
    LibraryVec libraries;
    bool is_checked;
} FinalLink;

// The flag that asks for a static link, or NULL.
const char *final_static_flag(const LinkJob *job);
// Makes the linker take the symbol from an archive.
void final_ask_for(Toolchain *tools, Command *command, const char *symbol);
// Returns false after reporting errors.
bool final_link(const FinalLink *link);
