// ir/ir.h: the intermediate representation of device code.
//
// Expressions are pure, immutable and shared: two are equal exactly when their pointers are. Statements are
// structured and form a tree. An array is a view, held as plain scalars (a base address, and bounds and a byte stride
// for each dimension), so sections, reshaping and argument passing are all address arithmetic, and every parameter
// of a procedure is a scalar. Nothing here knows whether the source said OpenMP, OpenACC or `do concurrent`.
#pragma once
#include "base/diag.h"
#include "base/vec.h"

enum { IR_MAX_RANK = 15 };

// A Fortran logical is IR_BOOL as a value, and an integer of its kind in variables and memory.
typedef enum IrType {
    IR_VOID,
    IR_BOOL,
    IR_I8,
    IR_I16,
    IR_I32,
    IR_I64,
    IR_F32,
    IR_F64,
    IR_C32, // complex of two IR_F32
    IR_C64,
    IR_PTR,
    IR_TYPE_COUNT
} IrType;

typedef enum IrVarKind {
    IR_SCALAR,   // a value of `type`. Its address may be taken.
    IR_OBJECT,   // local memory, sized by its IR_DECLARE and reached through IR_ADDRESS
    IR_GLOBAL,   // static memory of the host: a module variable or a common block
    IR_SAVED,    // static memory that only device code sees; it starts as `data`, or as zeros
    IR_CONSTANT, // read-only `data`
} IrVarKind;

// Variables of the last three kinds are made by ir_static, one for each `symbol` in the whole program.
typedef struct IrVar {
    IrVarKind kind;
    IrType type;      // IR_SCALAR only
    uint32_t id;      // rises in order of creation
    Name name;        // the user's, or NULL for a temporary
    Name symbol;      // static kinds. IR_GLOBAL: the linker's name for the memory, but see `has_accessor`.
    int64_t bytes;    // static kinds
    const void *data; // `bytes` bytes, or NULL
    // IR_GLOBAL that the linker cannot see (a private module variable): `symbol` is `void *symbol(void)`,
    // which returns the address.
    bool has_accessor;
    bool is_aliasable; // static kinds: has the target attribute
} IrVar;

typedef VEC(IrVar *) IrVarVec;

// An element's address has an IR_INDEX for each dimension, from the first. So has a section's, to which those of its
// own elements are added; a dimension that it takes with gaps or backwards has a second step, of 0.
// A step of 0 with a stride of 0 marks the start of a sequence, which may run on from one dimension into the next.
//
// Unless a row says otherwise, the operands and the result have one type.
//      op, text name, operands (-1: any number)
#define IR_OPS(X)                                                                                                      \
    X(IR_INTEGER, "int", 0)           /* `integer`; also the constants of IR_BOOL, and the null IR_PTR */              \
    X(IR_REAL, "real", 0)             /* `real`, exact in the type */                                                  \
    X(IR_READ, "read", 0)             /* the value of scalar `var` */                                                  \
    X(IR_ADDRESS, "address", 0)       /* of `var`, of any kind */                                                      \
    X(IR_INDEX, "index", 3)           /* address + IR_I64 index from 0 * IR_I64 byte stride: one for each subscript */ \
    X(IR_FIELD, "field", 1)           /* address + `integer`, where component `name` of `bytes` bytes starts */        \
    X(IR_DESCRIPTOR, "descriptor", 1) /* the same address; marks a pointer or allocatable (ir/descriptor.h) */         \
    X(IR_LOAD, "load", 1)             /* the result type, from an address */                                           \
    X(IR_CONVERT, "convert", 1)       /* among integers, reals (truncating) and IR_BOOL; IR_PTR to and from IR_I64 */  \
    X(IR_BITCAST, "bitcast", 1)       /* between an integer and a real of one size */                                  \
    X(IR_PAREN, "paren", 1)           /* the user's parentheses, which stop contraction */                             \
    X(IR_NEGATE, "neg", 1)                                                                                             \
    X(IR_ADD, "add", 2)                                                                                                \
    X(IR_SUBTRACT, "sub", 2)                                                                                           \
    X(IR_MULTIPLY, "mul", 2)                                                                                           \
    X(IR_DIVIDE, "div", 2)                                                                                             \
    X(IR_REMAINDER, "rem", 2) /* integers; takes the sign of the dividend */                                           \
    X(IR_FMA, "fma", 3)       /* reals: a * b + c, rounded once */                                                     \
    X(IR_MIN, "min", 2)                                                                                                \
    X(IR_MAX, "max", 2)                                                                                                \
    X(IR_NOT, "not", 1) /* this and the next three: logical on IR_BOOL, bitwise on integers */                         \
    X(IR_AND, "and", 2) /* on IR_BOOL, this and IR_OR evaluate the second operand only if needed */                    \
    X(IR_OR, "or", 2)                                                                                                  \
    X(IR_XOR, "xor", 2)                                                                                                \
    X(IR_EQUAL, "eq", 2) /* the comparisons give IR_BOOL */                                                            \
    X(IR_NOT_EQUAL, "ne", 2)                                                                                           \
    X(IR_LESS, "lt", 2)                                                                                                \
    X(IR_LESS_EQUAL, "le", 2)                                                                                          \
    X(IR_SELECT, "select", 3)   /* IR_BOOL ? a : b, evaluating only one */                                             \
    X(IR_COMPLEX, "complex", 2) /* from two reals */                                                                   \
    X(IR_REAL_PART, "re", 1)                                                                                           \
    X(IR_IMAGINARY_PART, "im", 1)                                                                                      \
    X(IR_MATH, "math", -1)      /* wf_NAME_TYPE of abi/device_math.h: `name`, and the first operand's type */          \
    X(IR_INQUIRY, "inquiry", 0) /* IR_I32: the IrInquiry `integer` */

typedef enum IrOp {
#define X(op, text, operands) op,
    IR_OPS(X)
#undef X
        IR_OP_COUNT
} IrOp;

typedef enum IrInquiry {
    IR_TEAM_NUMBER, // from 0
    IR_TEAM_COUNT,
    IR_THREAD_NUMBER, // from 0
    IR_THREAD_COUNT,
    IR_IS_ON_DEVICE,   // 1 on the GPU and the emulator, 0 on the CPU
    IR_IS_IN_PARALLEL, // 1 if this thread's team, or one around it, has several threads
    IR_THREAD_LIMIT,   // the most threads that a team can have
    IR_DEVICE_NUMBER,  // as OpenMP counts them: the host comes after the devices
    IR_INQUIRY_COUNT
} IrInquiry;

typedef struct IrExpr IrExpr;

// Made only by ir/build.h. Fields that the op does not use are zero.
struct IrExpr {
    IrOp op;
    IrType type;
    int64_t integer; // IR_DESCRIPTOR: the rank
    int64_t bytes;   // IR_DESCRIPTOR: of one element, or negative as for WF_DYNAMIC_BYTES (abi/launch.h)
    double real;
    IrVar *var;
    Name name;
    bool is_pointer; // IR_DESCRIPTOR: a pointer rather than an allocatable
    int32_t owner;   // IR_FIELD of an extended type: its tag, for a polymorphic object may have no such component
    int operand_count;
    IrExpr *operands[3];
    uint32_t id;   // rises in order of creation
    uint32_t size; // nodes, counted as a tree; saturates
};

typedef VEC(IrExpr *) IrExprVec;

typedef enum IrStmtKind {
    // `var` starts a new life, undefined, that lasts to the end of the enclosing block. So what is declared inside a
    // parallel loop is private to an iteration. Every scalar and object has one, apart from parameters, captures and
    // loop indices. A scalar may have an initial `value`; for an object, `value` is its IR_I64 size in bytes (>= 0).
    IR_DECLARE,
    IR_ASSIGN, // var = value
    IR_STORE,  // *address = value
    IR_COPY,   // `value` bytes (IR_I64) from `source` to `address`; the two are the same or disjoint
    IR_IF,     // if (value) body else otherwise
    // for (var = lower; var <= upper; var++) body. The bounds have the index's type and are evaluated once. The body
    // does not assign `var`, which has no value after the loop. Other steps count trips from 0.
    IR_LOOP,
    IR_REPEAT, // body for ever: left by IR_EXIT or IR_GOTO
    IR_BLOCK,  // body, named by `label` if that is not 0. Each gang has accumulators for its array `reductions`.
    IR_EXIT,   // leaves the enclosing IR_BLOCK named `label`: this serves return, exit and cycle
    IR_LABEL,  // `label`
    IR_GOTO,   // to the IR_LABEL `label`, in this or an enclosing block. Only for jumps that IR_EXIT cannot express.
    // var = callee(arguments); `var` is NULL if there is no result. With an IR_I64 `value`, `callee` names a set of
    // IrChoices: the one with that key is called, and if there is none, `otherwise` runs. Inlining removes these.
    IR_CALL,
    // As one step: var = *address, then *address = value. `value` may read `var`, and is NULL for a plain read.
    // Only in a kernel: with `arguments`, it adds them to successive words of var's type, and leaves `var` alone.
    IR_ATOMIC,
    IR_ALLOCATE, // var = `value` bytes of heap for the array `text`, or null
    IR_FREE,     // address; null is allowed
    // One record of `items` with format `text`, or list-directed if that is NULL. It goes to the IR_I32 unit `value` if
    // there is one, and otherwise to standard error or standard output, as `is_error` says. A format may end in
    // abi/log.h's WF_NO_ADVANCE.
    IR_PRINT,
    IR_STOP, // ends the program with IR_I32 code `value` or message `text` (or neither), as `is_error` says
    // Each of a team's threads runs `body` once, and has its own copy of what that declares. No jump leaves it. There
    // are at most `value` threads (IR_I32, or NULL), and may be only one. `reductions` are as for a loop.
    IR_THREADS,
    IR_BARRIER, // waits for all threads of the innermost IR_THREADS, which may be a caller's, if there is one
    IR_FENCE,   // no access moves across it, as any thread of the device sees them
    IR_STMT_KIND_COUNT
} IrStmtKind;

typedef enum IrLoopMode {
    IR_SEQUENTIAL,  // must run in order
    IR_AUTO,        // a plain loop: may be spread if that is proved safe
    IR_ELEMENTWISE, // from array syntax: its iterations are independent, but nobody asked for threads
    IR_PARALLEL,    // the user says its iterations are independent
} IrLoopMode;

// The levels that the user named for an IR_PARALLEL loop; with none, the scheduler chooses.
enum { IR_LEVEL_GANG = 1, IR_LEVEL_WORKER = 2, IR_LEVEL_VECTOR = 4 };

// Combines a loop's iterations with IR_ADD, IR_MULTIPLY, IR_MIN, IR_MAX, IR_AND, IR_OR or IR_XOR.
// A scalar reduction names the scalar `var` that the body updates, and has no `target`.
// An array reduction names an object `var` that has no IR_DECLARE: the body updates its `count` elements, which start
// as the identity and are combined into the contiguous elements at `target`.
typedef struct IrReduction {
    IrOp op;
    IrType type;
    bool is_logical; // the integers hold 0 or 1: .and. is IR_AND, .neqv. is IR_XOR, and .eqv. is IR_EQUAL
    IrVar *var;
    IrExpr *target, *count;
    bool is_inferred; // no clause asked for it. Never stored.
} IrReduction;

typedef VEC(IrReduction) IrReductionVec;

// A number, a logical (IR_BOOL), or the `length` (IR_I64) characters or elements at the address `value`.
typedef struct IrPrintItem {
    IrExpr *value, *length;
    IrType element; // IR_VOID for characters. An IR_BOOL takes four bytes.
} IrPrintItem;

enum { IR_LAST_CONTEXT = 15 };

typedef struct IrStmt IrStmt;
typedef VEC(IrStmt *) IrBlock;

struct IrStmt {
    IrStmtKind kind;
    Location location;
    IrVar *var;
    IrExpr *value, *address, *source;
    IrBlock body, otherwise;
    uint32_t label;
    bool is_single; // IR_DECLARE of an object that the user does not see as an array
    // IR_LOOP. The loops of a collapsed nest, or of one `do concurrent`, are nested loops with the same mode, levels
    // and location; the outermost holds the reductions.
    IrExpr *lower, *upper;
    IrExpr *step;     // positive; NULL for 1. Only the scheduler sets it, so it is never stored.
    bool is_for_simd; // its iterations are independent, and the C compiler is told so. Never stored either.
    IrLoopMode mode;
    unsigned levels;
    IrReductionVec reductions;
    // The threads of the innermost IR_THREADS, which may be a caller's, divide the iterations among them.
    bool is_divided;
    bool is_concurrent; // a `do concurrent` with no directive
    // For a program that can tell threads apart: at most `value` of them take part (IR_I32, or NULL). Teams and threads
    // take runs of this many iterations in turn (IR_I64), where 0 is one run each, and NULL is the scheduler's choice.
    IrExpr *gang_chunk, *thread_chunk;
    // IR_CALL
    Name callee; // an IrProcedure's symbol
    IrExprVec arguments;
    unsigned context; // the constructs around it, as bits: it runs the member of ir_variant_set with this key, if any
    // IR_CALL: the callee as the user wrote it. IR_LOOP: the index as the user wrote it, or NULL.
    Name text;
    VEC(IrPrintItem) items;
    bool is_error;
};

typedef struct IrProcedure {
    Name symbol; // the linker's name for the host's version, where there is one
    Name name;
    Location location;
    bool is_linkable; // `symbol` is a global symbol of the host's object
    IrVarVec parameters;
    IrVar *result; // NULL, or a scalar with no IR_DECLARE that the body assigns
    IrBlock body;
    // Why there is no body. It becomes an error only if a kernel reaches the procedure.
    const char *refusal;
    Location refusal_location;
} IrProcedure;

// What becomes of a captured scalar. Any other capture is memory: found on the device, or copied for the region.
typedef enum IrSharing {
    IR_FIRSTPRIVATE, // starts as the host's value; changes are dropped
    // In no clause, where that means firstprivate. If it is declared for the device it is IR_SHARED instead, and the
    // result of an inferred reduction goes back.
    IR_IMPLICIT,
    IR_IMPLICIT_COPY, // in no clause of a `do concurrent`: starts as the host's value, and changes go back
    IR_SHARED,        // the device's copy if there is one, else the host's; changes go back to the same place
} IrSharing;

// Scalars that the launcher sets, all IR_I64. Any may be NULL where lowering knows the value without it.
typedef struct IrCapturedDimension {
    IrVar *lower, *extent, *stride;
    int family; // unless 0, the region's dimensions that have this number were declared with the same bounds
} IrCapturedDimension;

// A variable of the host that a region names. The host passes one WfView (abi/launch.h) for each, in order.
typedef struct IrCapture {
    Name name;
    Location location; // its first use
    IrVar *scalar;     // a number or a logical: the body reads and assigns this. NULL for memory.
    IrVar *base;       // IR_PTR: the first element; null if absent or unallocated. A scalar has it only to test that.
    IrVar *element_bytes; // IR_I64, or NULL
    int rank;
    IrCapturedDimension dimensions[IR_MAX_RANK];
    IrSharing sharing;
    Name global;            // the IR_GLOBAL symbol that holds it, if any
    bool is_aliasable;      // a pointer, a target, or in an equivalence
    bool has_own_storage;   // only a pointer or a dummy argument can be another name for it
    bool is_assumed_size;   // so only its subscripts can tell how much of it to copy
    bool is_polymorphic;    // the capture before it is its type tag, whose view is a WfType
    bool is_dead_after;     // a scalar whose value the host cannot read after the region
    bool bounds_loop;       // a scalar that keeps the host's value unless device code has written the device's copy
    bool is_unlisted;       // no clause of the region, or of a construct around it, names it
    bool must_be_present;   // it is an error to have to copy it
    bool is_device_pointer; // `base` is a device address already
    // A scalar in a reduction clause of the region itself, rather than of a loop. Its `sharing` is IR_SHARED.
    bool is_reduced;
    IrReduction reduction;
} IrCapture;

// How the code outside a region's parallel loops runs.
typedef enum IrRegionKind {
    IR_ONCE,   // once, in order with the loops: `kernels`, `target` without teams, `do concurrent`
    IR_LEAGUE, // once in each gang, which has its own copy of what the body declares: `parallel`, `teams`
    IR_SERIAL, // everything on one thread: `serial`
} IrRegionKind;

typedef struct IrRegion {
    Name symbol;    // of its WfLauncher (abi/launch.h): a C identifier, unique in the program
    Name procedure; // the user's name for the procedure around it
    Location location;
    IrRegionKind kind;
    bool is_openmp;        // chooses the form of the launch line, and nothing else
    bool has_gang_count;   // the user gave num_gangs or num_teams
    bool has_thread_count; // or vector_length or thread_limit
    int64_t thread_count;  // its value if that is a positive constant, else 0
    bool spreads_auto;     // IR_AUTO loops may be spread
    bool remarks_given;    // -Minfo has described it already
    VEC(IrCapture) captures;
    IrBlock body;
} IrRegion;

// A member of a set that the link gathers from all units. A set that has a procedure's symbol as its name holds the one
// procedure that device code calls instead.
typedef struct IrChoice {
    Name set;
    int64_t key;
    Name callee; // NULL in a set whose name ends in `%`, where nothing is to be called
} IrChoice;

// All that one source file brings to device code.
typedef struct IrUnit {
    Name file;
    StringVec options; // the flags that affect kernels, for a link that does not repeat them
    VEC(IrProcedure *) procedures;
    VEC(IrRegion *) regions;
    StringVec declared; // the symbols of globals under `declare target` or `acc declare`
    VEC(IrChoice) choices;
} IrUnit;

// Owns all the IR of one run of the compiler. Zero it before use.
typedef struct IrContext {
    Arena arena;
    Arena scratch;        // the results of analyses; freed after each region is planned
    IrExpr **expressions; // open hash table
    size_t expression_count, expression_capacity;
    Map statics; // by symbol
    uint32_t var_count, label_count;
} IrContext;
