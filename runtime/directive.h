// runtime/directive.h: the inside of a WfDirective.
#pragma once
#include "runtime/device.h"

struct WfDirective {
    Device *device; // null on the host
    WfSite site;
    bool is_asynchronous;
    bool is_fallback; // on the host, though not by its own choice
    uint64_t serial;  // later directives have higher ones
    struct Action *actions;
    int64_t action_count, action_capacity;
    WfDirective *next_spare;
    char file[512], procedure[128];
};

// Frees a list of spare ones.
void wf_directives_free(WfDirective *directives);
