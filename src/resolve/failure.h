// resolve/failure.h: the one unwinding point of resolving and lowering.
//
// Nothing is resolved until it is asked for, and nothing is ever reported from here. Any function of this folder may
// fail: it unwinds to the innermost resolve_try, whose caller decides between an error and a recorded refusal.
// Asking again for something that failed fails again in the same way, and everything else stays usable.
#pragma once
#include "base/diag.h"

typedef struct Resolver Resolver;

typedef struct Failure {
    Location where;
    const char *reason; // one sentence without a full stop, in the resolver's arena
} Failure;

// Runs `work(context)`. Returns false and fills `failure`, unless that is NULL, if it failed. Calls may nest.
bool resolve_try(Resolver *resolver, void (*work)(void *context), void *context, Failure *failure);
_Noreturn void resolve_fail(Resolver *resolver, Location where, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
