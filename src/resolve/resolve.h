// resolve/resolve.h: gives names their meaning and expressions their types, on demand.
//
// Only resolver_new, resolver_arena and scope_of_unit never fail. Call everything else under resolve_try
// (resolve/failure.h). Scopes, symbols and terms live in the resolver's arena.
#pragma once
#include "parse/ast.h"
#include "resolve/failure.h"
#include "resolve/term.h"

enum {
    MAX_CONSTANT_BYTES = 1 << 28, // of one constant or initial value
    MAX_DEFINITION_DEPTH = 500,   // declarations, types and modules, each of which needs the next
};

// Zero means gfortran's default: 4, 4 and, for double precision, 8.
typedef struct ResolveOptions {
    int integer_kind, real_kind, double_kind; // -i8 makes logicals 8 too
    bool wraps_literals;                      // an integer too large for the default kind has that kind all the same
    StringVec module_paths; // searched in order for .mod and .smod files; the caller adds "." and gfortran's finclude
} ResolveOptions;

typedef enum ScopeKind {
    SCOPE_UNIT,      // a program unit, a contained procedure or an interface body
    SCOPE_BLOCK,     // a block construct
    SCOPE_CONSTRUCT, // holds only associate names, indices or the dummies of a statement function
} ScopeKind;

typedef struct ScopeNames ScopeNames;

struct Scope {
    ScopeKind kind;
    Resolver *resolver;
    Scope *parent;     // the host; NULL for a program unit
    const Unit *unit;  // the innermost one
    ScopeNames *names; // private to resolve
};

// `tree` must outlive the resolver.
Resolver *resolver_new(Arena *arena, const SyntaxTree *tree, const ResolveOptions *options);
Arena *resolver_arena(Resolver *resolver);
// The default integer, real, complex, logical or character type.
Type resolver_default_type(const Resolver *resolver, TypeCategory category);

// ---- Scopes. The same node always gives the same scope, so every stage sees the same symbols.

Scope *scope_of_unit(Resolver *resolver, const Unit *unit);
// The scope of the body of `stmt`, which stands in `outer`. A block has its declarations, an associate its names, and
// a forall or do concurrent its indices (resolve the loop's bounds and mask in it too). Otherwise it is `outer`.
Scope *scope_of_stmt(Scope *outer, const Stmt *stmt);
// The scope of an arm's body. In select type and select rank, the associate name has the arm's type or rank, and its
// `selector` the declared ones. Otherwise it is `outer`.
Scope *scope_of_arm(Scope *outer, const Stmt *stmt, const Arm *arm);
// A new scope that holds only the variables given to it, such as omp_in and omp_out.
Scope *scope_open(Scope *outer);
Symbol *scope_add_variable(Scope *scope, Name name, Type type, Location where);

// The procedure that a subroutine's or function's scope defines; NULL for any other scope.
Symbol *scope_procedure(Scope *scope);
// The procedure that an entry statement of that scope defines.
Symbol *scope_entry(Scope *scope, const Unit *entry);
// What the scope itself declares, in source order, incomplete. Implicitly typed variables that no specification
// statement names are not listed. `real f` for an external function f appears as a variable that nothing refers to.
const SymbolVec *scope_symbols(Scope *scope);
// The complete symbol that a name has here, or NULL. Unlike resolve_name, it declares nothing implicitly.
Symbol *scope_find(Scope *scope, Name name, Location where);
// The same for a name that a module exports, whether or not any scope uses it.
Symbol *resolve_exported(Resolver *resolver, Name module, Name name, Location where);
// The common block /name/ as this scope or a host declares it, or NULL.
const StorageBlock *scope_find_common(Scope *scope, Name name);

// ---- Names, expressions and statements. Each call gives a new term.

// The entity with this name, which is declared now if implicit typing allows.
Symbol *resolve_name(Scope *scope, Name name, Location where);
// A named constant gives its value, a procedure's name TERM_PROCEDURE, and a function's own name its result.
const Term *resolve_expr(Scope *scope, const Expr *expr);
// Converted to a numeric or logical type as assignment would; a term of any other type is returned as it is.
const Term *resolve_convert(Scope *scope, const Term *term, Type type);
// A type as written in `allocate`, `type is` or a directive. `length`, unless NULL, gets a character's length or NULL.
Type resolve_type(Scope *scope, const TypeSpec *spec, Location where, const Term **length);
// A STMT_CALL: TERM_CALL or TERM_INTRINSIC, of TYPE_NONE.
const Term *resolve_call(Scope *scope, const Stmt *stmt);

// Either `call`, a defined assignment, or `target = value`, where a numeric or logical value has the target's type.
// All three are NULL if the statement turns out to define a statement function, and so does nothing.
typedef struct Assignment {
    const Term *target, *value, *call;
} Assignment;

Assignment resolve_assignment(Scope *scope, const Stmt *stmt);
// The defined assignment that intrinsic assignment uses for a component of this type: a type-bound subroutine that
// takes two scalars of it. NULL if there is none.
Symbol *resolve_component_assignment(Derived *derived);

// An object of `allocate` and the target of `p(1:n) => a` need nothing special: resolve_expr gives a designator whose
// last REF_SUBSCRIPTS has the bounds, with SUBSCRIPT_INDEX for a lone upper bound.
