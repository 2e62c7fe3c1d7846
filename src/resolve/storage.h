// resolve/storage.h: private to this folder. The common blocks and equivalences of one scope or module file.
#pragma once
#include "resolve/state.h"

typedef struct Common {
    Name name, label;  // "" for blank common; the label is from bind(c)
    SymbolVec members; // incomplete
} Common;

// Designators that start at one address.
typedef struct Equivalence {
    Name linker_name; // NULL outside modules
    TermVec objects;
} Equivalence;

struct Storage {
    Resolver *resolver;
    void (*read)(Storage *storage); // fills the two lists
    void *origin;
    VEC(Common) commons;
    VEC(Equivalence) equivalences;
    Once layout;
};

// Gives every member its placement.
void storage_lay_out(Storage *storage);
