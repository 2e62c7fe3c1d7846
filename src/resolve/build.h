// resolve/build.h: private to this folder. Making terms from terms, whether they came from source or a module file.
// Each function checks its operands, works out type and shape, and folds what is constant.
#pragma once
#include "resolve/state.h"

// An argument as written. `value` is NULL for one that a module file leaves out.
typedef struct Actual {
    Name keyword;
    const Term *value;
} Actual;
typedef VEC(Actual) ActualVec;
typedef VEC(int64_t) OffsetVec;

// ---- term.c

Term *term_new(Resolver *resolver, TermKind kind, Type type, Location where);
Term *term_copy(Resolver *resolver, const Term *term);
bool term_is_constant(const Term *term); // NULL is allowed
// Gives an elemental result the shape of one of its operands, which may be NULL.
void term_conform(Resolver *resolver, Term *term, const Term *operand);
const int64_t *extents_of_vector(Resolver *resolver, int64_t extent);
// Zeroed, and to be filled through `bytes`.
Term *constant_new(Resolver *resolver, Type type, int rank, const int64_t *extents, Location where,
                   unsigned char **bytes);
bool constant_fits(Type type, int rank, const int64_t *extents);
const Term *constant_of_integer(Resolver *resolver, Type type, int64_t value, Location where); // or a logical
const Term *constant_of_default_integer(Resolver *resolver, int64_t value, Location where);
const Term *constant_of_string(Resolver *resolver, int kind, const char *text, int64_t length, Location where);
// Converts, pads and spreads a constant as assigning it to an entity of this type and shape would.
const Term *constant_fit(Resolver *resolver, const Term *value, Type type, int rank, const int64_t *extents);
// Writes a constant or null() at a component's place in the bytes of a structure.
void constant_store_component(Resolver *resolver, unsigned char *structure, const Symbol *component, const Term *value);

// ---- operator.c

const Term *term_convert(Resolver *resolver, const Term *term, Type type);
const Term *term_parenthesise(Resolver *resolver, const Term *term);
bool operator_applies(Operator op, const Term *left, const Term *right);
// An intrinsic operation; `left` is NULL if it is unary.
const Term *term_operate(Resolver *resolver, Operator op, const Term *left, const Term *right, Location where);

// ---- designator.c

Term *designator_new(Resolver *resolver, Symbol *symbol, Name spelling, Location where);
Term *designator_of_constant(Resolver *resolver, const Term *constant);
// A component, or `re` or `im`.
void designator_add_component(Resolver *resolver, Term *term, Name name);
// Whether it ends in the name of an array, so that parentheses after it hold subscripts.
bool designator_takes_subscripts(const Term *term);
void designator_add_subscripts(Resolver *resolver, Term *term, const Subscript *subscripts, int count);
void designator_add_substring(Resolver *resolver, Term *term, const Term *lower, const Term *upper);
const Term *designator_finish(Resolver *resolver, Term *term);
// Where each element lies within the root; false unless all subscripts are constant and within bounds.
bool designator_offsets(Resolver *resolver, const Term *term, OffsetVec *offsets);

// ---- constructor.c

// -1 unless the bounds are constant.
int64_t implied_do_trips(const ImpliedDo *loop);
// `type` is NULL where none was written.
const Term *term_array(Resolver *resolver, const Type *type, const TermVec *items, Location where);
const Term *term_structure(Resolver *resolver, Derived *derived, const ActualVec *actuals, Location where);

// ---- arguments.c

typedef struct CallRequest {
    Symbol *procedure;
    const ActualVec *actuals;
    const Term *object; // the passed object, if any
    Name passed_dummy;  // NULL for the first
    Location where;
} CallRequest;

// Whether the arguments select this member of a generic: by their ranks as they are, or else elementally.
bool call_matches(Resolver *resolver, const CallRequest *request, bool elementally);
Term *term_call(Resolver *resolver, const CallRequest *request);

// ---- intrinsic.c

bool intrinsic_exists(Resolver *resolver, Name name, bool is_subroutine);
// `name` may also be one that only an intrinsic module gives.
const Term *term_intrinsic(Resolver *resolver, Name name, const ActualVec *actuals, Location where);
// The intrinsic that a specific procedure of the IEEE modules amounts to, or NULL.
Name intrinsic_behind(const Symbol *procedure);
