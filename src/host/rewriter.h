// host/rewriter.h: the state of one rewrite, and what the files of this folder offer each other.
//
// Functions that look at names may fail (resolve/failure.h), and so does every refusal. They run under `attempt`.
#pragma once
#include "abi/host.h"
#include "host/host.h"
#include "host/patch.h"

#define HOST_MODULE "warpfort_host_1"
#define USE_C_TYPES "use, intrinsic :: iso_c_binding, only: warpfort_address => c_ptr, warpfort_code => c_funptr"

// A variable, and its name where the code stands.
typedef struct Variable {
    Symbol *symbol;
    Name spelling;
} Variable;

// What the `declare` directives of a procedure or a block do on entry to it.
typedef struct Opening {
    StringVec code;
    bool is_region; // a directive stays open until its end
} Opening;

// A construct around the statement in hand.
typedef struct Nest {
    struct Nest *outer;
    const Stmt *stmt;
    const Arm *arm;
    Scope *scope;        // of its body, once asked for
    bool is_data_region; // it keeps a directive open at run time
    bool is_gfortrans;   // host OpenMP that stays in the text
    bool is_opened;      // its `default(none)` is gone
    Map aliases;         // by Symbol: the variables that stand for device memory in its body
    Map presences;       // by Symbol: for the optional ones, the name of what `present` said
    StringVec closing;   // ends what was added before its body
    Opening declared;    // of a block
} Nest;

// A label, or a branch, and the innermost construct around it.
typedef struct LabelUse {
    uint32_t label; // 0 for `return`, `exit` and `cycle`
    const Nest *nest;
    const Stmt *stmt; // the branch
} LabelUse;

typedef struct UnitState {
    const Unit *unit;
    bool uses_module;
    bool may_save_views; // arrays of fixed shape may be described once, on entry
    bool has_data_region;
    Map saved_views;                  // by Symbol: the name of the local array that holds its view
    StringVec declarations, prologue; // to go before the first executable statement
    Opening declared;                 // follows the prologue
    Map expiring;                     // by text: the locals that leave the device on return
    Map given_attribute;              // by Symbol: the variables that an added statement makes protected, or targets
    StringVec procedures;             // to be added to a module
    VEC(LabelUse) labels, branches;
} UnitState;

typedef struct Rewriter {
    Arena *arena;
    Diagnostics *diagnostics;
    Resolver *resolver;
    const SyntaxTree *tree;
    const Source *source;
    const HostOptions *options;
    const LoweredFile *lowered;
    HostFile *result;
    Patch patch;
    Map regions;               // by construct: its LoweredRegion
    Map declared_pointers;     // by Symbol: those in this file's `declare create` directives
    StringVec externals;       // procedures to be added at the end of the file
    uint32_t name_count;       // makes added names unique
    bool uses_module;          // anywhere in the file
    bool needs_default_widths; // likewise, in a format
    bool waits;                // likewise, for a queue
    UnitState *state;          // of the unit in hand
    Nest *nest;                // the innermost; NULL at the top of a unit
    const Stmt *dead_code;     // the region whose original text is in hand
    StringVec *code;           // where `emit` adds
} Rewriter;

// ---- rewriter.c

typedef void Step(Rewriter *rewriter, const void *subject);
// Reports a failure as an error, and returns false.
bool attempt(Rewriter *rewriter, Step *step, const void *subject);
// For questions about host code, which gfortran may understand where we do not: a failure is not reported.
bool attempt_quietly(Rewriter *rewriter, Step *step, const void *subject);
#define REFUSE(rewriter, where, ...) resolve_fail((rewriter)->resolver, (where), __VA_ARGS__)

// Adds a statement.
void emit(Rewriter *rewriter, const char *format, ...) __attribute__((format(printf, 2, 3)));
void emit_all(Rewriter *rewriter, const StringVec *code);
// Notes that the unit in hand names something of HOST_MODULE.
void need_module(Rewriter *rewriter);
const char *format(Rewriter *rewriter, const char *pattern, ...) __attribute__((format(printf, 2, 3)));
const char *text_of(Rewriter *rewriter, Span span);
// A name that is new in the file.
const char *fresh_name(Rewriter *rewriter, const char *stem);
// Fortran expressions: a string that ends in NUL, and the user's integer or `absent` as an integer(8).
const char *string_argument(Rewriter *rewriter, const char *string);
const char *integer_argument(Rewriter *rewriter, const Expr *expr, const char *absent);
// "(:,:)" for rank 2, and "" for a scalar.
const char *deferred_shape(Rewriter *rewriter, int rank);
// The name that a derived type has here, or NULL if it has none.
Name derived_name(Rewriter *rewriter, const Derived *derived);
// The type as a declaration here would spell it, with `length` if it is a character type. NULL if that cannot be done.
const char *type_declaration(Rewriter *rewriter, Type type, const char *length);

Scope *current_scope(Rewriter *rewriter);
// Of TYPE_NONE if the expression cannot be resolved.
Type quiet_type_of(Rewriter *rewriter, const Expr *expr);
bool in_pure_procedure(Rewriter *rewriter);
// Whether the directive is performed by us, and not by gfortran.
bool is_ours(const Rewriter *rewriter, const Directive *directive);
// Its first `entry` statement, or NULL.
const Stmt *unit_entry(const Unit *unit);
// Its `contains` or `end` statement.
Span end_of_execution(const Unit *unit);

static inline bool is_empty(Span span)
{
    return span.begin == span.end;
}

// ---- action.c

// Code for either side of a simple statement.
typedef struct Surround {
    const Stmt *stmt;
    bool is_guarded; // by a one-line `if`
    StringVec *before, *after;
} Surround;

// Whether evaluating it again changes nothing, and it has no vector subscript. NULL is allowed.
bool term_can_be_repeated(const Term *term);
// Whether a block and its impure calls can stand here, and nothing else rewrites the whole statement.
bool may_surround(Rewriter *rewriter, const Stmt *stmt);
// `nest` is the innermost construct around the statement. Nothing changes until finish_surround.
Surround surround_action(Rewriter *rewriter, const Stmt *stmt, const Nest *nest);
void finish_surround(Rewriter *rewriter, const Surround *surround, bool keeps_action);

// ---- operand.c: each function emits the calls that push one operand.

void push_variable(Rewriter *rewriter, Variable variable);
// Whether gfortran takes such an argument for a type(*) dummy.
bool suits_assumed_type(Type type);
// Whether the variable stands for device memory here.
bool is_aliased(const Rewriter *rewriter, const Symbol *symbol);
// What identifies the dynamic type of a polymorphic scalar.
void push_type_tag(Rewriter *rewriter, Variable variable);
void push_presence(Rewriter *rewriter, Variable variable);
// So that the runtime also learns where the pointer or allocatable itself lies.
void push_descriptor(Rewriter *rewriter, Variable variable, Location where);
// `designator` is the resolved `expr`.
void push_designator(Rewriter *rewriter, const Expr *expr, const Term *designator);
// Emits the interface of an external entry point whose first dummy `x` has these attributes and `symbol`'s rank.
void emit_typed_interface(Rewriter *rewriter, const char *entry, const Symbol *symbol, const char *attributes,
                          const char *integers);

// ---- items.c: the items of data clauses.

// The variable that an item designates, or NULL for a named constant, which needs no device memory.
const Term *resolve_item(Rewriter *rewriter, const Expr *item);
const StorageBlock *resolve_common(Rewriter *rewriter, const Expr *item);
// Pops an operand and acts on it. The user's `name` is for messages.
void emit_action(Rewriter *rewriter, const char *name, Wf1Action action, unsigned flags);
// The flags of warpfort_item that a clause stands for.
unsigned item_flags(const Directive *directive, const Clause *clause, Wf1Action action);
// Pushes an item of a clause and acts on it.
void emit_item(Rewriter *rewriter, const Expr *item, Wf1Action action, unsigned flags);
// Performs all of a directive's clauses that map or move data, with parents and components in a sound order.
void emit_data_clauses(Rewriter *rewriter, const Directive *directive, Wf1Action action);
void emit_default_maps(Rewriter *rewriter, const LoweredRegion *region);

// ---- deep_copy.c

// As emit_action, for an operand of `type` and all that it points at. Returns false if no more than the operand is
// meant.
bool emit_deep_action(Rewriter *rewriter, Type type, const char *name, Wf1Action action, unsigned flags);

// ---- mapper.c: items that stand for several, through an iterator or a mapper.

// An item of a data clause, and what is done with it.
typedef struct Mapping {
    const Expr *item;
    const Clause *clause; // NULL for a variable that a region maps implicitly
    Wf1Action action;
    unsigned flags;
} Mapping;

Step check_mapper;    // Directive
Step export_declared; // Unit, the module in hand: adds what resolve/declared.h describes
// As emit_item, for all that the item stands for.
void emit_mapping(Rewriter *rewriter, Mapping mapping);
// Maps a variable that the construct uses and no clause names, if its type has a default mapper. Returns whether it
// has.
bool emit_default_mapper(Rewriter *rewriter, const Stmt *construct, Variable variable, unsigned flags);

// ---- directive.c

// `flags`, `device` and `queue` are those of warpfort_begin.
void emit_begin(Rewriter *rewriter, Location where, unsigned flags, const char *device, const char *queue);
Step launch_region;      // LoweredRegion: emits its launch
Step open_data_region;   // Stmt, which is rewriter->nest's: emits its start, and fills in the nest
Step perform_standalone; // Directive

// ---- alias.c

// Makes the items of use_device and its kin stand for device memory in the body of rewriter->nest.
void open_aliases(Rewriter *rewriter, const Directive *directive);
// What stands for `present` of an optional dummy that an alias hides, or NULL.
const char *alias_presence(const Rewriter *rewriter, const Symbol *symbol);
// How a variable is declared where it stands for device memory.
Symbol alias_symbol(const Symbol *symbol);

// ---- declare.c

Step perform_declare; // Directive: `acc declare` or `declare target`
Step add_accessor;    // Accessor of the module in hand
// Directs `emit` to the start of a data region that lasts as long as the procedure or block.
void join_declare_region(Rewriter *rewriter, Opening *opening, Location where);

// ---- lifetime.c

// Notes a pointer in `declare create`.
void declare_pointer(Rewriter *rewriter, const Symbol *pointer);
// Adds what a statement of the host implies for the device's data.
void follow_lifetimes(Rewriter *rewriter, const Stmt *stmt);

// ---- implicit.c

// Emits what must precede a block that is to enclose the statement, or its body.
void mention_implicit_variables(Rewriter *rewriter, const Stmt *stmt);

// ---- contiguous.c

// Has a call or an assignment give contiguous dummies the arrays themselves, where their elements are adjacent.
// Returns whether it has such arguments.
bool keep_arguments_in_place(Rewriter *rewriter, const Stmt *stmt);

// ---- result.c

// Has a function store its array result straight into the dummy that is assigned it, if that is on the device.
void keep_result_in_place(Rewriter *rewriter, const Stmt *stmt);

// ---- branch.c

void note_branches(Rewriter *rewriter, const Stmt *stmt);
void note_label(Rewriter *rewriter, uint32_t label);
// At the end of a unit, has its branches end the data regions that they leave.
void finish_branches(Rewriter *rewriter);

// ---- extension.c

void mend_specification(Rewriter *rewriter);
// Mends the statement itself, and none that it holds.
void mend_statement(Rewriter *rewriter, const Stmt *stmt);

// ---- mixed_types.c

// Mends the expression itself, after its parts.
void mend_mixed_types(Rewriter *rewriter, const Expr *expr);

// ---- io_extension.c

void mend_io(Rewriter *rewriter, const Stmt *stmt);

// ---- concurrent.c

// Whether gfortran would refuse this do concurrent, as it is or once it has been patched.
bool needs_plain_loops(Rewriter *rewriter, const Stmt *loop);
Step open_plain_loops; // Stmt, which is rewriter->nest's: replaces its header, and fills in the nest's `closing`

// ---- host_openmp.c

// Decides about an OpenMP directive that is not ours, which may be rewriter->nest's:
// false if it must go for the host's code to be valid.
bool keep_host_directive(Rewriter *rewriter, const Stmt *stmt);
// Whether the host goes on while the region runs.
bool is_deferred(const Directive *directive);
// Has the host wait for the tasks that an offload directive depends on.
void wait_for_host_tasks(Rewriter *rewriter, const Directive *directive);
// After the launch of a deferred region: makes it a task that others can wait for.
void emit_completion(Rewriter *rewriter, const Directive *directive);
// Has a directive that gfortran keeps wait for the deferred regions before it, if it is one that should.
void await_deferred(Rewriter *rewriter, const Stmt *stmt);
// Writes out the directive that a metadirective selects.
void write_variant(Rewriter *rewriter, const Stmt *stmt);
// Emits a variant of a metadirective with a copy of the statements that it governs.
Step copy_variant; // Stmt
// Lets added code name any variable inside the host's OpenMP constructs that are around it.
void open_host_defaults(Rewriter *rewriter);
