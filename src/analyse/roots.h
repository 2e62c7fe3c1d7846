// analyse/roots.h: the host memory that a region starts from. Each root has a pointer variable that never changes.
#pragma once
#include "ir/walk.h"

typedef enum RootKind {
    ROOT_CAPTURE,  // the memory of `capture`
    ROOT_STATIC,   // the static `var`
    ROOT_FOLLOWED, // the target of `descriptor`, which the launcher reads
    ROOT_RESERVED, // the object `var`, which lives across kernels
    ROOT_CELL,     // the launcher's scalar `var`, while a kernel gives it a value
} RootKind;

typedef struct Root {
    RootKind kind;
    IrVar *base;
    Name name;
    bool is_aliasable;
    const IrCapture *capture;
    IrVar *var;
    IrExpr *descriptor;
    bool is_contended; // a cell that any number of threads may store to
} Root;

typedef struct Roots {
    VEC(Root *) list;
    Map by_base;
} Roots;

// Makes the base variable if `root` has none.
Root *roots_add(IrContext *ir, Roots *roots, Root root);
// The root whose base variable `base` reads, or NULL.
Root *roots_find(const Roots *roots, const IrExpr *base);
// Whether the launcher can read it: not so for memory that the user gave as a device address.
bool root_is_on_host(const Root *root);
