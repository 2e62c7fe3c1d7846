// resolve/type.h: Fortran's types, laid out in memory as gfortran lays them out.
// Functions here may fail (resolve/failure.h), since a derived type's definition is read on first use.
#pragma once
#include "base/diag.h"
#include "base/vec.h"

typedef struct Derived Derived;
typedef struct Term Term;
typedef struct Scope Scope;
typedef struct Symbol Symbol;
typedef VEC(Symbol *) SymbolVec;

enum { MAX_RANK = 15, ASSUMED_RANK = -1, UNKNOWN_LENGTH = -1 };

typedef enum TypeCategory {
    TYPE_NONE, // a subroutine, or null() without a context
    TYPE_INTEGER,
    TYPE_REAL,
    TYPE_COMPLEX,
    TYPE_LOGICAL,
    TYPE_CHARACTER,
    TYPE_DERIVED,
    TYPE_ANY, // type(*), or class(*) if `is_class`
    TYPE_BOZ, // a literal that its context has yet to give a type; 16 bytes
} TypeCategory;

// Every kind that gfortran has is described, real(16) too. It is for the caller to refuse what a device lacks.
typedef struct Type {
    TypeCategory category;
    int kind;
    bool is_class;
    int64_t length; // in characters; UNKNOWN_LENGTH unless it is a constant
    Derived *derived;
} Type;

// A type-bound procedure, or a generic binding if `specifics` is not empty.
typedef struct Binding {
    Name name;         // generic operators are spelt "operator(+)", "operator(.x.)" and "assignment(=)"
    Symbol *procedure; // the interface if deferred; pass it to symbol_complete before use
    bool is_deferred, is_non_overridable, is_nopass;
    Name passed_dummy; // NULL for the first
    VEC(Name) specifics;
} Binding;

typedef struct DerivedSource DerivedSource;

// The fields after `module` are valid after derived_complete.
struct Derived {
    Name name;
    Name module; // the module or other scope that defines it
    Derived *parent;
    // In memory order; each is a complete Symbol with an `offset`. An extended type starts with its parent component,
    // which alone holds the inherited ones. The hidden `_NAME_length` of each deferred-length component comes last.
    SymbolVec components;
    VEC(Binding) bindings; // its own; derived_find_binding sees inherited ones
    SymbolVec finals;
    int64_t bytes, alignment;
    bool is_sequence, is_bind_c, is_abstract;
    bool has_allocatable, has_pointer, has_final; // at any depth
    DerivedSource *source;                        // private to resolve
};

Type type_of(TypeCategory category, int kind);
Type type_of_character(int kind, int64_t length);
Type type_of_derived(Derived *derived);
bool type_is_numeric(Type type);
// Category, kind and declared type agree. Lengths and `is_class` are not compared.
bool type_same(Type a, Type b);
// The type to which two numeric, or two logical, operands are converted.
Type type_common(Type a, Type b);
// Of one element of the declared type; UNKNOWN_LENGTH for a character type of unknown length and for TYPE_ANY.
int64_t type_bytes(Type type);
int64_t type_alignment(Type type);
// Such as "real(8)" or "class(grid)", for messages.
const char *type_spelling(Arena *arena, Type type);

Derived *derived_complete(Derived *derived);
// Whether `derived` is `ancestor` or an extension of it.
bool derived_extends(Derived *derived, Derived *ancestor);
// The binding that an object of exactly this type has, after overriding; NULL if there is none.
const Binding *derived_find_binding(Derived *derived, Name name);
// A scalar constant with every default initialisation applied and all other bytes zero. NULL if the type has neither
// default initialisation nor allocatable components.
const Term *derived_default_value(Derived *derived);
// Whether it is c_ptr or c_funptr, each of which has one integer(8) component.
bool derived_is_c_address(const Derived *derived);
// The first four bytes of gfortran's table for the type, which the `_vptr` of a polymorphic object points at. The next
// field, at offset 8, is the size of the type.
int32_t derived_hash(Derived *derived);
// The same for any declared type; 0 for TYPE_ANY.
int32_t type_hash(Arena *arena, Type type);
