// resolve/modfile.h: private to this folder. gfortran's .mod and .smod files, whose symbols are read one at a time.
#pragma once
#include "resolve/names.h"
#include "resolve/sexp.h"

// Fails if `file_name`, such as "ocean.mod", is on no search path, or is damaged or of an unknown version.
ModFile *modfile_load(Resolver *resolver, Name file_name, Location where);
// What the module exports under a name, or under a generic spec such as "operator(+)".
Meaning modfile_meaning(ModFile *file, Name name);

// ---- The rest is shared by the reader's own files.

struct ModFile {
    Resolver *resolver;
    SexpText text;
    Once reading;
    Map entries;  // by number
    Map exports;  // by name: the symbol's number
    Map generics; // by name or generic spec: a vector of numbers
    const Sexp *commons, *equivalences;
    Map equivalenced; // by a symbol's number
    Storage storage;
};

// Incomplete; NULL for number 0.
Symbol *modfile_symbol(ModFile *file, const Sexp *number);
// Likewise, but 0 means that the file is damaged.
Symbol *modfile_required_symbol(ModFile *file, const Sexp *number);
const Sexp *modfile_record(ModFile *file, const Sexp *number);
// "operator(+)" for an operator's place in gfortran's numbering; NULL if it has none.
Name modfile_operator_name(int64_t number);
Name modfile_defined_operator_name(ModFile *file, const Sexp *name);

const Sexp *modfile_next_in_common(const Sexp *record);
void modfile_complete_symbol(Symbol *symbol);
void modfile_define_derived(Derived *derived);
// The type alone, of a typespec. A character's length is left unknown.
Type modfile_type(ModFile *file, const Sexp *typespec);
// NULL for an empty list.
const Term *modfile_term(ModFile *file, const Sexp *expression);
const Term *modfile_required_term(ModFile *file, const Sexp *expression);
bool modfile_initialises(const Symbol *component, const Sexp *value);
