// runtime/thread.h: what each host thread keeps for reuse, so that a region allocates nothing.
#pragma once
#include "runtime/runtime.h"

enum { KEPT_RESERVATIONS = 8 };

typedef struct ThreadState {
    int32_t number; // from 1, in order of first use
    WfDirective *spare_directives;
    WfRange reservations[KEPT_RESERVATIONS]; // address space that wf_unreserve gave back; empty where unused
    WfRange scratch;                         // for regions on the CPU, as is `log`
    char *log;
} ThreadState;

// Freed when the thread ends.
ThreadState *wf_thread_state(void);
