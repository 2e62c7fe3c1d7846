// link/figures.h: what a compiled kernel uses, read from ptxas's log and from the PTX.
#pragma once
#include <stdbool.h>

typedef struct Figures {
    long registers;
    long stack_bytes;  // of a thread: the frame of the kernel, and one of each callee
    long spill_bytes;  // stored and loaded
    long device_calls; // in the kernel's own body, to the user's procedures
} Figures;

// Returns false if the kernel is missing from either text.
bool figures_read(const char *kernel, const char *log, const char *ptx, Figures *figures);
