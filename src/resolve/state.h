// resolve/state.h: private to this folder. The resolver's state, and where a symbol's or type's definition comes from.
#pragma once
#include "resolve/resolve.h"

typedef struct Handler Handler;
typedef struct ModFile ModFile;
typedef struct Sexp Sexp;

// Iterations of implied dos that one expression may unroll: where a constant is needed, and elsewhere.
enum { MAX_CONSTANT_ITERATIONS = 1 << 18, MAX_UNROLLED_ITERATIONS = 1 << 10 };

struct Resolver {
    Arena *arena;
    ResolveOptions options;
    Handler *handler;
    Failure failure;
    bool failure_is_circumstantial; // it came from what else was in progress, so it is not remembered
    Location where;                 // the latest use in the source, for failures that have no place of their own
    int definition_depth, expression_depth;
    int64_t iterations_left;
    Map units;          // modules by name, and submodules as "ancestor@name"
    Map scopes;         // by unit, statement or arm
    Map module_files;   // by file name
    Map shared_symbols; // those of module files and intrinsic modules, by "module name"
    Map intrinsics;     // by name
};

// Work that is done at most once. Zero it first.
typedef struct Once {
    enum { ONCE_FRESH, ONCE_RUNNING, ONCE_DONE, ONCE_FAILED } state;
    const Failure *failure;
} Once;

// Fails if `work` does or did, or if it needs its own result. `work` must bear being started again.
void once_run(Resolver *resolver, Once *once, Name subject, Location where, void (*work)(void *), void *context);
// Passes on the failure that a resolve_try has just caught.
_Noreturn void resolve_fail_again(Resolver *resolver);
// Brackets recursion over expressions, which definitions can stack beyond what the parser allows for one.
void resolver_descend(Resolver *resolver, Location where);
void resolver_ascend(Resolver *resolver);

// What a scope's statements say about one name.
typedef struct Written {
    Scope *scope;
    unsigned attributes;
    const TypeSpec *type;      // for an associate name, the guard
    const TypeSpec *interface; // procedure(...)
    const ExprVec *shape;
    const Expr *length, *initial, *binding_label;
    const ExprVec *data;   // old-style values
    const Unit *unit;      // a procedure, an interface body or an entry
    const Unit *body;      // the procedure that holds `unit`, if that is an entry
    const Stmt *statement; // a statement function's definition, or the select construct of an associate name
    const Arm *arm;
    const Expr *selector;
    Name cray_pointer, common;
    int enumerator_step; // from `initial`, which is the last value given before it
    bool is_enumerator, is_cray_pointer, is_abstract, is_coarray, is_in_data, is_equivalenced;
} Written;

typedef struct Storage Storage;

struct SymbolSource {
    Resolver *resolver;
    void (*complete)(Symbol *symbol);        // NULL if it was made complete
    const Term *(*evaluate)(Symbol *symbol); // NULL if `value` is already there
    Once completion, evaluation;
    const Term *value;
    Name label;        // from bind(c)
    Name linker_owner; // "ocean", or "ocean.part" in a submodule
    Storage *storage;  // lays out the common blocks and equivalences of its scope
    Placement placement;
    bool is_nopass; // these two are for a procedure pointer component
    Name passed_dummy;
    Written written;
    ModFile *file;
    const Sexp *record;
};

struct DerivedSource {
    Resolver *resolver;
    void (*define)(Derived *derived); // gives the parent, bindings, finals, and components without their offsets
    Once layout, initialisation;
    const Term *default_value;
    Map components; // by name
    Location where;
    Scope *scope;
    const Stmt *statement;
    ModFile *file;
    const Sexp *record;
};

Symbol *symbol_new(Resolver *resolver, Name name, SymbolKind kind, Location where);
Procedure *symbol_make_procedure(Symbol *symbol, ProcedureKind kind);
// Gives `symbol` the dummies and result of `interface`.
void symbol_take_interface(Symbol *symbol, Symbol *interface, ProcedureKind kind);
// Copies type, length and shape.
void symbol_take_form(Symbol *symbol, const Symbol *model);
// Sets the result of a function that has no interface.
void symbol_set_implicit_result(Symbol *function, const Symbol *model);
// Also works out the extents, if the bounds are constant.
void symbol_set_shape(Symbol *symbol, ShapeKind shape, int rank, const Bounds *bounds);
void symbol_set_length(Symbol *symbol, const Term *length);

Derived *derived_new(Resolver *resolver, Name name, Name module, void (*define)(Derived *derived));
// Among the type's own components, of which the parent is one.
Symbol *derived_own_component(Derived *derived, Name name);
bool derived_has_component(Derived *derived, Name name);
void type_check_kind(Resolver *resolver, Type type, Location where);

// Sizes stop growing here, so that they never overflow.
#define HUGE_SIZE (INT64_C(1) << 60)
int64_t size_product(int64_t a, int64_t b);
int64_t size_aligned(int64_t size, int64_t alignment);
int64_t extents_count(const int64_t *extents, int rank);
int64_t trip_count(int64_t first, int64_t last, int64_t step);
