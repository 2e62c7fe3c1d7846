// parse/directive.h: OpenMP and OpenACC directives, in terms common to both where they mean the same.
//
// A directive that governs statements is a STMT_CONSTRUCT, and any other a STMT_DIRECTIVE. The body of a loop
// construct is one statement: the loop, or another construct that wraps it (a loop may carry directives of both
// models). That of `atomic` is its one or two statements. The clauses of an end directive join those of its opening.
#pragma once
#include "parse/ast.h"

enum { MAX_CLAUSES = 4096 }; // of one directive

typedef enum Model { MODEL_OMP, MODEL_ACC } Model;

// A directive is a set of leaves: `target teams loop` is OMP_TARGET | OMP_TEAMS | OMP_LOOP.
typedef uint64_t Leaves;
#define LEAF(bit) (UINT64_C(1) << (bit))

#define ACC_PARALLEL LEAF(0)
#define ACC_SERIAL LEAF(1)
#define ACC_KERNELS LEAF(2)
#define ACC_LOOP LEAF(3)
#define ACC_DATA LEAF(4)
#define ACC_ENTER_DATA LEAF(5)
#define ACC_EXIT_DATA LEAF(6)
#define ACC_HOST_DATA LEAF(7)
#define ACC_UPDATE LEAF(8)
#define ACC_WAIT LEAF(9)   // its arguments become a CLAUSE_WAIT, which is always there
#define ACC_CACHE LEAF(10) // arguments
#define ACC_ATOMIC LEAF(11)
#define ACC_DECLARE LEAF(12)
#define ACC_ROUTINE LEAF(13) // arguments: the procedures, if named
#define ACC_INIT LEAF(14)
#define ACC_SHUTDOWN LEAF(15)
#define ACC_SET LEAF(16)

#define OMP_TARGET LEAF(17)
#define OMP_TARGET_DATA LEAF(18)
#define OMP_TARGET_ENTER_DATA LEAF(19)
#define OMP_TARGET_EXIT_DATA LEAF(20)
#define OMP_TARGET_UPDATE LEAF(21)
#define OMP_DECLARE_TARGET LEAF(22)    // `declare target (list)` is given as a CLAUSE_ENTER
#define OMP_DECLARE_MAPPER LEAF(23)    // identifier (NULL if unnamed), types: one, arguments: the variable
#define OMP_DECLARE_REDUCTION LEAF(24) // identifier, types, combiner, initializer
#define OMP_DECLARE_VARIANT LEAF(25)   // identifier: the base, if named; arguments: the variant
#define OMP_DECLARE_SIMD LEAF(26)
#define OMP_REQUIRES LEAF(27)
#define OMP_TEAMS LEAF(28)
#define OMP_DISTRIBUTE LEAF(29)
#define OMP_PARALLEL LEAF(30)
#define OMP_DO LEAF(31)
#define OMP_SIMD LEAF(32)
#define OMP_LOOP LEAF(33)
#define OMP_SECTIONS LEAF(34)
#define OMP_SECTION LEAF(35) // a STMT_DIRECTIVE that divides the body of `sections`
#define OMP_SINGLE LEAF(36)
#define OMP_WORKSHARE LEAF(37)
#define OMP_MASKED LEAF(38)   // also `master`
#define OMP_CRITICAL LEAF(39) // arguments: the name
#define OMP_BARRIER LEAF(40)
#define OMP_ATOMIC LEAF(41)
#define OMP_FLUSH LEAF(42) // arguments
#define OMP_ORDERED LEAF(43)
#define OMP_SCAN LEAF(44)
#define OMP_SCOPE LEAF(45)
#define OMP_TASK LEAF(46)
#define OMP_TASKLOOP LEAF(47)
#define OMP_TASKGROUP LEAF(48)
#define OMP_TASKWAIT LEAF(49)
#define OMP_TASKYIELD LEAF(50)
#define OMP_THREADPRIVATE LEAF(51) // arguments
#define OMP_ALLOCATE LEAF(52)      // also `allocators`
#define OMP_CANCEL LEAF(53)        // also `cancellation point`
#define OMP_DEPOBJ LEAF(54)
#define OMP_INTEROP LEAF(55)
#define OMP_DISPATCH LEAF(56)
#define OMP_METADIRECTIVE LEAF(57) // a construct if written with `begin`, or if a variant needs a loop
#define OMP_TILE LEAF(58)
#define OMP_UNROLL LEAF(59)
#define OMP_ASSUME LEAF(60) // also `assumes`
#define OMP_NOTHING LEAF(61)
#define OMP_ERROR LEAF(62)

#define ACC_COMPUTE (ACC_PARALLEL | ACC_SERIAL | ACC_KERNELS)
#define LOOP_LEAVES (ACC_LOOP | OMP_DISTRIBUTE | OMP_DO | OMP_SIMD | OMP_LOOP | OMP_TASKLOOP | OMP_TILE | OMP_UNROLL)
// Those that start a region of device code.
#define REGION_LEAVES (ACC_COMPUTE | OMP_TARGET)

// Unless noted, a clause's arguments are its `items`; `value` is the first of them, for clauses that take just one.
typedef enum ClauseKind {
    // Data. An item is a designator or an EXPR_COMMON.
    CLAUSE_MAP, // map; also copy, copyin, copyout, create, present, no_create, delete, attach, detach, device_resident
    CLAUSE_MOTION,         // map: MAP_TO or MAP_FROM. The to, from, device, self and host of the update directives
    CLAUSE_DEVICE_POINTER, // deviceptr, is_device_ptr
    CLAUSE_HAS_DEVICE_ADDR,
    CLAUSE_USE_DEVICE, // use_device, use_device_addr
    CLAUSE_USE_DEVICE_PTR,
    CLAUSE_ENTER, // also `to` on declare target
    CLAUSE_LINK,
    CLAUSE_DEFAULT,    // word: "none", "present", "shared", "private" or "firstprivate"
    CLAUSE_DEFAULTMAP, // word: the behaviour; value: the category as a name, if any
    CLAUSE_FINALIZE,
    CLAUSE_IF_PRESENT,
    // Sharing.
    CLAUSE_PRIVATE,
    CLAUSE_FIRSTPRIVATE,
    CLAUSE_LASTPRIVATE,
    CLAUSE_SHARED,
    CLAUSE_REDUCTION, // word: "+", "-", "*", ".and.", "max", "iand", ... or a declared identifier
    CLAUSE_IN_REDUCTION,
    CLAUSE_TASK_REDUCTION,
    CLAUSE_LINEAR, // value: the step, if any
    CLAUSE_COPYIN, // OpenMP's, of threadprivate data
    CLAUSE_COPYPRIVATE,
    // Conditions, devices and queues.
    CLAUSE_IF,          // value; word: the directive that it is for ("target", "target update", "parallel"), if named
    CLAUSE_SELF,        // on a compute construct; value is optional
    CLAUSE_DEVICE,      // value: OpenMP's device, OpenACC's device_num
    CLAUSE_DEVICE_TYPE, // items: names or EXPR_STAR. On OpenACC's constructs, see Clause.device_types
    CLAUSE_ASYNC,       // value is optional
    CLAUSE_WAIT,        // items: the queues, if any; value: the `devnum:`, if any
    CLAUSE_DEFAULT_ASYNC,
    CLAUSE_NOWAIT,
    CLAUSE_DEPEND, // word: "in", "out", "inout", "source", "sink", ...; also doacross
    // Geometry and loops.
    CLAUSE_NUM_GANGS, // items: up to three. Also num_teams, whose lower bound is a modifier
    CLAUSE_NUM_WORKERS,
    CLAUSE_VECTOR_LENGTH,
    CLAUSE_THREAD_LIMIT,
    CLAUSE_NUM_THREADS,
    CLAUSE_GANG,   // items, with the keywords "num" (also when not written), "dim" and "static"
    CLAUSE_WORKER, // value is optional
    CLAUSE_VECTOR, // value is optional
    CLAUSE_SEQ,
    CLAUSE_AUTO,
    CLAUSE_INDEPENDENT,
    CLAUSE_COLLAPSE, // value; the modifier "force"
    CLAUSE_TILE,     // also `sizes`
    CLAUSE_BIND,     // OpenMP: word is "teams", "parallel" or "thread". OpenACC: value is a name or a string
    CLAUSE_SCHEDULE, // word: the kind; value: the chunk, if any
    CLAUSE_DIST_SCHEDULE,
    CLAUSE_ORDERED, // value is optional
    CLAUSE_FILTER,
    CLAUSE_NOHOST,
    CLAUSE_INCLUSIVE,
    CLAUSE_EXCLUSIVE,
    // Atomics.
    CLAUSE_READ,
    CLAUSE_WRITE,
    CLAUSE_UPDATE,
    CLAUSE_CAPTURE,
    CLAUSE_COMPARE,
    CLAUSE_MEMORY_ORDER, // `name` says which
    // Variants. A selector is an item for each trait, with its set as the keyword: device={kind(gpu)} is
    // device=kind(gpu).
    // The score of a trait is its `right`.
    CLAUSE_WHEN,        // items: the selector; variant, or NULL for none
    CLAUSE_OTHERWISE,   // variant; also `default` on a metadirective
    CLAUSE_MATCH,       // items: the selector
    CLAUSE_REQUIREMENT, // of `requires`; `name` says which
    CLAUSE_HINT,        // may be ignored without changing results: safelen, simdlen, order, proc_bind, priority, ...
    CLAUSE_OTHER,       // has a meaning, which `name` tells: allocate, uses_allocators, detach, final, indirect, ...
} ClauseKind;

// copy and map(tofrom:) are MAP_TO | MAP_FROM; create and map(alloc:) have no bit.
typedef enum MapBits {
    MAP_TO = 1 << 0,
    MAP_FROM = 1 << 1,
    MAP_PRESENT = 1 << 2, // it is an error if the data is absent
    MAP_NO_CREATE = 1 << 3,
    MAP_RELEASE = 1 << 4, // lowers the reference count: map(release:), and OpenACC's `delete`
    MAP_DELETE = 1 << 5,  // zeroes it: map(delete:). In OpenACC that is CLAUSE_FINALIZE
    MAP_ALWAYS = 1 << 6,
    MAP_ATTACH = 1 << 7,
    MAP_DETACH = 1 << 8,
    MAP_ZERO = 1 << 9,
    MAP_DEVICE_RESIDENT = 1 << 10,
} MapBits;

typedef struct Clause {
    ClauseKind kind;
    const char *name; // as the specification spells it
    Span span;
    Location where;
    unsigned map;
    Name word;
    ExprVec items;
    Expr *value;
    // What stands before the colon, unless `map` or `word` has it: names such as "conditional", "inscan" or "readonly",
    // and mapper(id) or iterator(i=1:n) as an EXPR_APPLY.
    ExprVec modifiers;
    // The items of the OpenACC `device_type` clause that this one follows. Empty if it holds for every device.
    ExprVec device_types;
    Directive *variant;
} Clause;

// Where a directive stands, and what it governs.
typedef enum DirectivePlace {
    PLACE_ANYWHERE,
    PLACE_DECLARATIVE,
    PLACE_ALONE, // executable, and governs nothing
    PLACE_BLOCK,
    PLACE_LOOP,
    PLACE_STATEMENT, // the next one, or two for `atomic capture`
} DirectivePlace;

struct Directive {
    Model model;
    Leaves leaves;    // 0 for host OpenMP that is not known at all
    const char *name; // "target teams loop"
    Span span;        // without the sentinel
    Location where;
    ExprVec arguments; // in parentheses after the name
    VEC(Clause) clauses;
    Name identifier;
    VEC(TypeSpec *) types;
    Stmt *combiner, *initializer; // an assignment or a call
    bool in_region;               // it stands inside a compute construct or a target region
    bool is_in_order;             // its loop is left early (parse/early_exit.h)
    bool is_end;                  // an end directive of host OpenMP that matches nothing
    // Host OpenMP is gfortran's to judge. If it could not be understood or matched, this says why, and it is a
    // STMT_DIRECTIVE whose clauses may be incomplete. That is an error only if a kernel reaches it.
    const char *problem;
    Location problem_where;
    // A metadirective is replaced by the variant that it selects (parse/selector.h), whose own text is `as_variant`.
    // `on_device` is what it means when a kernel calls the procedure.
    bool is_variant;
    Span as_variant;
    Directive *on_device;
    // A variant may hold only if `condition` does. Otherwise the statement is this copy, with the next best variant.
    const Expr *condition;
    const Stmt *otherwise;
    DirectivePlace placement;
    bool has_end_ahead; // for the parser
};

#define UNDECIDED_METADIRECTIVE                                                                                 \
    "this metadirective is not supported: it has an unknown trait or score, or variants that govern different " \
    "statements"

// Whether it is OpenACC, an OpenMP `target` directive, `declare target` or `declare mapper`, or a metadirective with
// such a variant. The others are host OpenMP, unless a region holds them or a kernel calls their procedure.
bool directive_is_offload(const Directive *directive);
bool directive_requires_shared_memory(const Directive *directive);
// What a metadirective is if the condition of this statement's variant is false. NULL for any other statement.
const Stmt *stmt_otherwise(const Stmt *stmt);
// The first clause of a kind, or NULL. Of OpenACC's clauses, those for the device type `nvidia` come before those for
// `*`, and those before the general ones; clauses for other device types are never found.
const Clause *directive_find(const Directive *directive, ClauseKind kind);
// False for a clause that follows a `device_type` for other devices.
bool clause_applies(const Directive *directive, const Clause *clause);
// The modifier with this name, or NULL.
const Expr *clause_modifier(const Clause *clause, const char *name);
// The do, do while or do concurrent that a statement is, or wraps in nothing but constructs; otherwise NULL.
const Stmt *construct_loop(const Stmt *stmt);
