#include "analyse/refill.h"

#include "analyse/polynomial.h"

// Each two statements of a fill are compared.
enum { MAX_FILL_STATEMENTS = 256 };

typedef struct Refill {
    const Memory *memory;
    const Access *array;
    IrVarSet varying;   // between iterations
    AccessVec accesses; // of the whole loop
} Refill;

typedef struct Use {
    bool reads, writes;
    size_t count;
} Use;

static Use use_by(const Refill *refill, const IrBlock *block)
{
    const AccessVec accesses = memory_accesses(refill->memory, block);
    Use use = {0};
    VEC_EACH (access, &accesses)
        if (memory_in_same_array(refill->memory, refill->array, access))
            use = (Use){use.reads || access->reads, use.writes || access->writes, use.count + 1};
    return use;
}

static bool is_label(const IrStmt *statement)
{
    return statement->kind == IR_LABEL;
}

// Whether it stores one element, or independent ones in a nest of loops.
static bool is_plain_fill(const IrStmt *statement)
{
    while (statement->kind == IR_LOOP && statement->mode == IR_ELEMENTWISE && statement->body.count == 1)
        statement = statement->body.items[0];
    return statement->kind == IR_STORE;
}

static bool is_same_in_each_iteration(const Refill *refill, IrStmt *fill)
{
    IrContext *ir = refill->memory->ir;
    const AccessVec accesses = memory_accesses(refill->memory, &IR_BLOCK_OF(fill));
    VEC_EACH (read, &accesses)
        VEC_EACH (write, &refill->accesses)
            if (read->reads && write->writes && memory_in_same_array(refill->memory, read, write))
                return false;
    const IrVarSet own = ir_changed_vars(ir, &IR_BLOCK_OF(fill));
    IrVarSet varying = {0};
    VEC_EACH (var, &refill->varying.vars)
        if (!ir_set_has(&own, *var))
            ir_set_add(ir, &varying, *var);
    for (; fill->kind == IR_LOOP; fill = fill->body.items[0])
        if (ir_mentions_any(fill->lower, &varying) || ir_mentions_any(fill->upper, &varying))
            return false;
    return !ir_mentions_any(fill->address, &varying) && !ir_mentions_any(fill->value, &varying) &&
           !ir_has_op(fill->value, IR_INQUIRY);
}

static bool are_apart(IrContext *ir, const IrStmt *a, const IrStmt *b)
{
    if (a->kind != IR_STORE || b->kind != IR_STORE)
        return false;
    const Path left = address_path(ir, a->address), right = address_path(ir, b->address);
    if (address_base(a->address) != address_base(b->address) || !path_has_same_shape(&left, &right) ||
        a->value->type != b->value->type)
        return false;
    size_t differing = 0;
    for (size_t i = 0; i < left.subscripts.count; i++) {
        int64_t distance;
        if (!polynomial_differ_by_constant(ir, left.subscripts.items[i].index, right.subscripts.items[i].index,
                                           &distance))
            return false;
        differing += distance != 0;
    }
    return differing == 1 || (differing && !left.is_sequence);
}

// `block` holds every access to the array.
static bool fills_then_reads(const Refill *refill, const IrBlock *block)
{
    IrContext *ir = refill->memory->ir;
    IrBlock fills = {0};
    bool is_read = false;
    VEC_EACH (each, block) {
        IrStmt *statement = *each;
        const Use use = use_by(refill, &IR_BLOCK_OF(statement));
        if (use.reads && use.writes)
            return use_by(refill, &statement->body).count == use_by(refill, block).count &&
                   fills_then_reads(refill, &statement->body);
        is_read |= use.reads;
        if (!use.writes)
            continue;
        if (is_read || fills.count == MAX_FILL_STATEMENTS || !is_plain_fill(statement) ||
            !is_same_in_each_iteration(refill, statement))
            return false;
        VEC_EACH (earlier, &fills)
            if (!are_apart(ir, *earlier, statement))
                return false;
        VEC_PUSH(&ir->scratch, &fills, statement);
    }
    return true;
}

bool refill_is_harmless(const Memory *memory, const IrStmt *loop, const Access *write)
{
    IrContext *ir = memory->ir;
    Refill refill = {memory, write, ir_changed_vars(ir, &loop->body), memory_accesses(memory, &loop->body)};
    ir_set_add(ir, &refill.varying, loop->var);
    return !ir_has_statement(&loop->body, is_label) && fills_then_reads(&refill, &loop->body);
}
