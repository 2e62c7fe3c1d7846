// resolve/term.h: terms, which are typed expressions. Nodes are never changed once returned, and may be shared.
//
// Every conversion is explicit: the operands of an operator have one type and kind, except that an integer exponent
// stays as it is, and character operands keep their lengths. Whatever is constant has been folded. Generic names,
// defined operators and type-bound calls have become calls of specific procedures.
#pragma once
#include "resolve/symbol.h"

typedef VEC(const Term *) TermVec;

typedef enum Intrinsic {
#define INTRINSIC(id, ...) INTRINSIC_##id,
#include "resolve/intrinsics.def"
#undef INTRINSIC
    INTRINSIC_COUNT_OF
} Intrinsic;

typedef enum TermKind {
    TERM_CONSTANT,    // constant
    TERM_DESIGNATOR,  // designator
    TERM_PARENTHESES, // left
    TERM_CONVERT,     // left, to this node's numeric or logical type; reals are truncated, imaginary parts dropped
    TERM_UNARY,       // operation, left
    TERM_BINARY,      // operation, left, right
    TERM_CALL,        // call
    TERM_INTRINSIC,   // intrinsic, arguments
    TERM_ARRAY,       // arguments: scalars, arrays and implied dos, all of this node's type (lengths may differ)
    TERM_IMPLIED_DO,  // loop, arguments; only inside TERM_ARRAY or another of its kind
    TERM_STRUCTURE,   // arguments: one for each of the type's `components`, converted, NULL if left undefined or
                      // unallocated. A scalar may stand for an array component.
    TERM_NULL,        // null(); typed if it has a mold
    TERM_PROCEDURE,   // designator, with no refs: a procedure's name as an argument or a pointer's target
} TermKind;

typedef enum Operation {
    OPERATION_NEGATE,
    OPERATION_NOT,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_POWER,
    OPERATION_CONCATENATE,
    OPERATION_EQUAL,
    OPERATION_NOT_EQUAL,
    OPERATION_LESS,
    OPERATION_LESS_EQUAL,
    OPERATION_GREATER,
    OPERATION_GREATER_EQUAL,
    OPERATION_AND,
    OPERATION_OR,
    OPERATION_EQV,
    OPERATION_NEQV,
} Operation;

typedef enum SubscriptKind { SUBSCRIPT_INDEX, SUBSCRIPT_RANGE, SUBSCRIPT_VECTOR } SubscriptKind;

// Integers of any kind. An index or a vector is in `lower`; a range's parts are NULL where they were left out.
typedef struct Subscript {
    SubscriptKind kind;
    const Term *lower, *upper, *stride;
} Subscript;

typedef enum RefKind { REF_COMPONENT, REF_SUBSCRIPTS, REF_SUBSTRING, REF_REAL_PART, REF_IMAGINARY_PART } RefKind;

// A step in a designator. A whole array has no REF_SUBSCRIPTS, and an inherited component is reached through a
// REF_COMPONENT for each parent. Subscripts belong to the variable or component just before them.
typedef struct Ref {
    RefKind kind;
    Symbol *component;
    const Subscript *subscripts;
    int subscript_count;
    const Term *lower, *upper; // of a substring; NULL where left out
} Ref;

// The root is a variable, or a SYMBOL_CONSTANT (see symbol_value) when some subscript is not constant.
typedef struct Designator {
    Symbol *symbol;
    Name spelling; // the root's name where it was written, which a `use` may have changed
    VEC(Ref) refs;
} Designator;

// Elements in array element order, each in gfortran's layout and type_bytes long.
typedef struct Constant {
    const unsigned char *bytes;
    int64_t byte_count;
    Symbol *symbol; // the named constant that it is the whole of, which has the lower bounds; else NULL
} Constant;

typedef enum CallKind {
    CALL_DIRECT,   // also of a statement function, and of a binding when the type is known or it cannot be overridden
    CALL_INDIRECT, // `target` is a dummy procedure or pointer (TERM_PROCEDURE), or a component (TERM_DESIGNATOR)
    CALL_DISPATCH, // `binding` of the dynamic type of `target`; `procedure` is the declared type's
} CallKind;

typedef struct Call {
    CallKind kind;
    Symbol *procedure; // its `procedure` has the dummies and the result
    const Term *target;
    Name binding;
    // With an interface: one for each dummy, the passed object included, NULL if absent. Else as written.
    // They are not converted. A variable is an TERM_DESIGNATOR.
    TermVec arguments;
    bool is_elemental; // an elemental procedure with an array argument; the node has that argument's rank
} Call;

typedef struct ImpliedDo {
    Symbol *index;
    const Term *first, *last, *step; // of the index's type; never NULL
} ImpliedDo;

struct Term {
    TermKind kind;
    Location where;
    Type type;
    int rank;
    const int64_t *extents; // NULL unless it is an array whose shape is known now
    Operation operation;
    const Term *left, *right;
    Intrinsic intrinsic;
    TermVec arguments; // of an intrinsic: in the order of its row in intrinsics.def, NULL if absent
    union {
        Constant constant;
        Designator designator;
        Call call;
        ImpliedDo loop;
    };
};

// The values of an TERM_CONSTANT; `index` counts elements from 0, and is 0 for a scalar. Kinds above 8 are narrowed.
int64_t constant_count(const Term *constant);
int64_t constant_integer(const Term *constant, int64_t index);
bool constant_logical(const Term *constant, int64_t index);
double constant_real(const Term *constant, int64_t index); // or the real part
double constant_imaginary(const Term *constant, int64_t index);
// Whether `term` is a scalar integer constant, which is then stored. `term` may be NULL.
bool term_integer_value(const Term *term, int64_t *value);

// The last variable or component that a designator names.
Symbol *designator_last_symbol(const Term *designator);
// The same if nothing follows it, so that its bounds and attributes are the expression's; else NULL. Takes any node.
Symbol *term_whole_symbol(const Term *term);
// Whether it is a target or a pointer, or a part of one. Takes any node.
bool term_designates_target(const Term *term);

const char *intrinsic_name(Intrinsic intrinsic);
bool intrinsic_is_elemental(Intrinsic intrinsic);
