// schedule/kernel.h: what scheduling makes of a region: a program for the host, and the kernels that it launches.
//
// A kernel's body is plain IR for one thread, which finds its work through the Hardware variables. On the CPU a block
// is a task, and has one thread.
#pragma once
#include "analyse/loops.h"
#include "inline/inline.h"
#include "schedule/tuning.h"

enum {
    AXIS_COUNT = 3,
    WARP_THREADS = 32,
    TEAM_THREADS = 256,
    RELAY_BLOCKS = 3, // on a multiprocessor, which a relay's registers must allow
    MAX_BLOCK_THREADS = 1024,
    // Larger private arrays go to scratch, so that none can overflow a stack.
    LOCAL_ARRAY_MAX_BYTES = 512,
};

typedef enum KernelShape {
    KERNEL_FLAT,    // a thread runs whole iterations
    KERNEL_TEAMS,   // a block runs an iteration, and shares out its inner loops
    KERNEL_RELAY,   // the warps of a block run the same iterations, each a part of them in turn
    KERNEL_SERIAL,  // one thread
    KERNEL_COMBINE, // joins the blocks' partial results of a reduction
} KernelShape;

// A scalar of the kernel that starts with a value which the launcher works out.
typedef struct Argument {
    IrVar *var;
    IrExpr *value;
} Argument;

typedef struct Kernel {
    Name name;
    KernelShape shape;
    int threads;               // in a block
    bool has_variable_threads; // the launcher may choose fewer, in whole warps
    int points;                // the iterations that a thread has the code for
    bool saves_registers;      // ptxas may use fewer than it could, so that more threads run at once
    Tuning tuning;
    IrBlock body;
    IrVarSet team_objects; // declared once for the block, rather than for each thread
    // Set by the storage stage.
    IrVarSet shared_objects; // those of them that are in shared memory
    IrVarSet read_only;      // pointers to memory that nothing writes while it runs
    VEC(Argument) arguments;
} Kernel;

// Memory that each block has to itself.
typedef struct ScratchPart {
    IrVar *start; // set by the launcher; block b's share is `bytes` * b further on
    IrExpr *bytes;
    const char *name;
} ScratchPart;

// A pointer or allocatable component that a kernel follows. See WfReach.
typedef struct Reach {
    const IrExpr *descriptor;
    int64_t offset, repeat, step;
    int32_t owner;
    bool writes;
    size_t first_child, child_count; // among the reaches of its use
} Reach;

// A root that a launch touches. See WfUse.
typedef struct Use {
    const Root *root;
    bool writes;
    bool is_total;                 // a cell that only receives the result of a reduction, in one store
    bool is_outer;                 // of the whole region, rather than of a kernel
    IrExpr *first_byte, *end_byte; // offsets that bound all accesses, or NULL
    int64_t element_bytes;         // between the parents of `reaches`; 0 if the root's own element size will do
    VEC(Reach) reaches;
    size_t own_reach_count; // those that come first lie in the root itself
} Use;

typedef VEC(Use) UseVec;

// The offsets from a root's base between which the device has memory for it. IR_I64, set by the launcher.
typedef struct Window {
    const Root *root;
    IrVar *first_byte, *end_byte;
} Window;

typedef struct Launch {
    Location location;
    bool is_for_cpu;
    bool is_fallback;        // runs only when a faster launch's facts do not hold
    bool roots_are_separate; // is one of its facts
    Kernel *kernel;
    Kernel *combine;             // NULL without reductions
    IrExpr *extents[AXIS_COUNT]; // IR_I64: the threads wanted along each axis; blocks, for teams and on the CPU
    bool is_line;                // a flat kernel whose blocks lie along x, and take `points` of extents[0] a thread
    int usual_threads; // if not 0: a line has this many in a block, unless one block can have a thread for each point
    IrExpr *team_threads; // IR_I32 or NULL: how many of its kernel's threads a team has
    int row_threads;      // the most threads of a block worth having along x
    int64_t max_blocks;   // 0 if there must be a thread for each point
    IrVar *blocks;        // IR_I64, set by the launcher: how many there are
    IrVar *counter;       // IR_PTR or NULL, set by the launcher: wf_counter, or null if `combine` is to run
    IrVar *is_backwards;  // IR_BOOL or NULL, set by the launcher
    VEC(Window) windows;
    VEC(ScratchPart) scratch;
    IrExpr *shared_bytes; // IR_I64: shared memory that each block has beyond what it declares, or NULL
    // If there may be no scratch for a whole block, its threads take turns, this many (IR_I32) at a time.
    IrVar *threads_at_once;
    IrExpr *thread_bytes;     // what each of them needs
    bool has_private_scratch; // so it launches no more blocks than can run at once
    UseVec uses;
    bool writes_anywhere; // through pointers that it loads
} Launch;

// What an IR_CALL in the host's program stands for.
typedef struct HostAction {
    Launch *launch;
    UseVec must_be_separate; // otherwise: the call's `var` becomes whether none that is written overlaps another
    UseVec must_fit;         // or else whether the device has room for them all
} HostAction;

typedef struct Hardware {
    IrVar *thread[AXIS_COUNT], *block[AXIS_COUNT], *block_size[AXIS_COUNT], *grid_size[AXIS_COUNT]; // IR_I32
    IrVarSet all;
} Hardware;

// A load that has one value throughout the region, which the launcher reads first.
typedef struct Hoisted {
    IrVar *var;
    IrExpr *load;
} Hoisted;

typedef struct CapturedScalar {
    const IrCapture *capture;
    bool is_on_device; // its value is the device's copy if there is one
} CapturedScalar;

typedef struct Schedule {
    IrContext *ir;
    const Program *program;
    const IrRegion *region;
    Name stem;           // starts the C name of each of its kernels, tables and procedures
    const Map *tunings;  // by the name of a kernel; may be NULL
    bool spares_host;    // the CPU gets only the general version
    bool has_lines;      // for -gpu=lineinfo
    bool has_one_memory; // so data need not fit the device
    Remarks *remarks;
    Diagnostics *diagnostics;
    IrBlock body;
    IrProcedureVec outlined;
    Roots roots;
    VEC(Hoisted) hoisted;
    VEC(CapturedScalar) scalars;
    IrVarSet globals;  // the captured scalars that are memory because callees name them too
    IrVarSet strided;  // the bases of the roots whose strides have been warned of
    IrVarSet returned; // the captured scalars whose last value goes back
    GangNeeds gangs;
    Hardware hardware;
    IrVar *asked_gangs, *asked_threads; // IR_I64, set by the launcher; 0 if the user did not say
    IrVar *device_number;               // IR_I32, set by the launcher
    IrVar *log;                         // IR_PTR, set by the launcher
    // The launcher's own program. A load is a wf_peek, a store a wf_poke, and the IR_DECLARE of an object reserves it.
    IrBlock host;
    Map actions; // HostAction by statement
    VEC(Launch *) launches;
    bool launches_repeatedly; // so data that is not present had better stay on the device in between
} Schedule;

// Adds a launch whose kernel has one thread and no body yet.
Launch *launch_new(Schedule *schedule, KernelShape shape, Location location, bool is_for_cpu);
Kernel *kernel_new(Schedule *schedule, Name name, KernelShape shape, int threads);
// Gives a block `usual` threads, unless the region says how many.
void kernel_choose_threads(const Schedule *schedule, Kernel *kernel, int usual, bool needs_whole_warps);
// Has the launcher run only the first of two launches if the IR_BOOL holds where `host` is, and otherwise the second.
void launch_choose(const IrBuilder *host, IrExpr *condition, Launch *first, Launch *second);
// Adds a scratch part, and returns its start.
IrExpr *launch_add_scratch(Schedule *schedule, Launch *launch, IrExpr *bytes, const char *name);

void hardware_init(IrContext *ir, Hardware *hardware);
// Numbers from 0 that run along x first: IR_I32 within the block, and IR_I64 within the grid.
IrExpr *hardware_thread_rank(const Schedule *schedule);
IrExpr *hardware_block_rank(const Schedule *schedule);
void kernel_emit_barrier(const IrBuilder *builder);
// Calls the prelude's wf_`function`, which waits for other threads. The caller adds any arguments.
IrStmt *kernel_emit_builtin(const IrBuilder *builder, const char *function);
// The function that a call from kernel_emit_builtin names, or NULL for any other statement.
const char *kernel_builtin_of(const IrStmt *statement);
// The IR_I64 total size of the objects that a block declares, but for those known to have at most `ignored_bytes`.
IrExpr *kernel_private_bytes(IrContext *ir, const IrBlock *block, int64_t ignored_bytes);
// Declares memory of the block, and returns its address.
IrExpr *kernel_declare_shared(Kernel *kernel, const IrBuilder *builder, int64_t bytes);
