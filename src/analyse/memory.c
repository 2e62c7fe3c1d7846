#include "analyse/memory.h"

static void add_definition(Memory *memory, const IrVar *var, IrExpr *value)
{
    Arena *scratch = &memory->ir->scratch;
    IrExprVec *values = map_get(&memory->definitions, var);
    if (!values) {
        values = ARENA_NEW(scratch, IrExprVec);
        map_put(scratch, &memory->definitions, var, values);
    }
    VEC_PUSH(scratch, values, value);
}

// Whether the integer is an address plus an offset, supposing that the `holders` are, apart from `others`.
static bool is_advanced_address(const IrExpr *integer, const IrVarSet *holders, const IrVarSet *others)
{
    switch (integer->op) {
    case IR_CONVERT:
        return integer->operands[0]->type == IR_PTR;
    case IR_MATH:
        return ir_is_pointee_mark(integer) && is_advanced_address(integer->operands[0], holders, others);
    case IR_READ:
        return ir_set_has(holders, integer->var) && !ir_set_has(others, integer->var);
    case IR_ADD:
        return is_advanced_address(integer->operands[0], holders, others) ||
               is_advanced_address(integer->operands[1], holders, others);
    case IR_SUBTRACT:
        return integer->operands[1]->op == IR_INTEGER && is_advanced_address(integer->operands[0], holders, others);
    default:
        return false;
    }
}

// Cray pointers often carve arrays out of one workspace, from its `loc` onwards.
static void find_advanced(Memory *memory, const IrBlock *block, const IrBlock *statements, const IrExprVec *nodes)
{
    IrContext *ir = memory->ir;
    const IrVarSet own = ir_declared_vars(ir, block);
    IrVarSet others = {0};
    VEC_EACH (node, nodes)
        if ((*node)->op == IR_ADDRESS)
            ir_set_add(ir, &others, (*node)->var);
    for (size_t before = SIZE_MAX; before != others.vars.count;) {
        before = others.vars.count;
        VEC_EACH (each, statements) {
            const IrStmt *statement = *each;
            const bool is_plain = statement->kind == IR_DECLARE || statement->kind == IR_ASSIGN;
            if (statement->var &&
                !(is_plain && (!statement->value || is_advanced_address(statement->value, &own, &others))))
                ir_set_add(ir, &others, statement->var);
        }
    }
    VEC_EACH (stored, &memory->stored)
        VEC_PUSH(&ir->scratch, &memory->stored_bases, address_base(*stored));
    VEC_EACH (node, nodes)
        if ((*node)->op == IR_CONVERT && (*node)->type == IR_PTR &&
            is_advanced_address((*node)->operands[0], &own, &others))
            map_put(&ir->scratch, &memory->advanced, *node, *node);
}

Memory memory_of(IrContext *ir, const Roots *roots, const IrBlock *block)
{
    Memory memory = {.ir = ir, .roots = roots};
    const IrBlock statements = ir_statements(ir, block);
    VEC_EACH (each, &statements) {
        const IrStmt *statement = *each;
        if (statement->kind == IR_ALLOCATE || (statement->kind == IR_CALL && statement->var))
            add_definition(&memory, statement->var, ir_read(ir, statement->var));
        if (!statement->value || statement->value->type != IR_PTR)
            continue;
        if (statement->kind == IR_DECLARE || statement->kind == IR_ASSIGN)
            add_definition(&memory, statement->var, statement->value);
        else
            VEC_PUSH(&ir->scratch, &memory.stored, statement->value);
    }
    const IrExprVec nodes = ir_nodes(ir, block);
    const size_t in_memory = memory.stored.count;
    VEC_EACH (node, &nodes)
        if ((*node)->op == IR_CONVERT && (*node)->operands[0]->type == IR_PTR)
            VEC_PUSH(&ir->scratch, &memory.stored, (*node)->operands[0]);
    if (memory.stored.count > in_memory)
        find_advanced(&memory, block, &statements, &nodes);
    return memory;
}

static void resolve(const Memory *memory, IrExpr *address, Map *followed, IrExprVec *results);

static void resolve_each(const Memory *memory, IrExpr *address, const IrExprVec *values, Map *followed,
                         IrExprVec *results)
{
    if (map_get(followed, values))
        return;
    map_put(&memory->ir->scratch, followed, values, values);
    VEC_EACH (value, values) {
        if (*value == address_base(address))
            VEC_PUSH(&memory->ir->scratch, results, address);
        else
            resolve(memory, address_rebase(memory->ir, address, *value), followed, results);
    }
}

static void resolve(const Memory *memory, IrExpr *address, Map *followed, IrExprVec *results)
{
    IrExpr *base = address_base(address);
    const IrExprVec *values = base->op == IR_READ ? map_get(&memory->definitions, base->var) : NULL;
    if (values && !roots_find(memory->roots, base)) {
        resolve_each(memory, address, values, followed, results);
    } else if (base->op == IR_SELECT) {
        resolve(memory, address_rebase(memory->ir, address, base->operands[1]), followed, results);
        resolve(memory, address_rebase(memory->ir, address, base->operands[2]), followed, results);
    } else if (map_get(&memory->advanced, base)) {
        resolve_each(memory, base, &memory->stored_bases, followed, results);
    } else if (base->op != IR_INTEGER) {
        VEC_PUSH(&memory->ir->scratch, results, address);
        if (base->op == IR_LOAD || base->op == IR_CONVERT)
            resolve_each(memory, address, &memory->stored, followed, results);
    }
}

IrExprVec memory_resolve(const Memory *memory, IrExpr *address)
{
    IrExprVec results = {0};
    resolve(memory, address, &(Map){0}, &results);
    return results;
}

static void add_access(const Memory *memory, Access access, AccessVec *accesses)
{
    IrExpr *written = access.address;
    const IrExprVec resolved = memory_resolve(memory, written);
    VEC_EACH (address, &resolved) {
        access.address = *address;
        access.base = address_base(*address);
        access.is_direct = resolved.count == 1 && *address == written;
        VEC_PUSH(&memory->ir->scratch, accesses, access);
    }
}

static void add_loads(const Memory *memory, IrStmt *statement, IrExpr *expr, AccessVec *accesses)
{
    for (int i = 0; i < expr->operand_count; i++)
        add_loads(memory, statement, expr->operands[i], accesses);
    if (expr->op == IR_LOAD)
        add_access(memory, (Access){statement, expr->operands[0], .type = expr->type, .reads = true}, accesses);
}

static void add_bytes(const Memory *memory, IrStmt *statement, IrExpr *address, bool writes, AccessVec *accesses)
{
    if (address && address->type == IR_PTR)
        add_access(memory, (Access){statement, address, .reads = true, .writes = writes}, accesses);
}

static void add_statement(const Memory *memory, IrStmt *statement, AccessVec *accesses)
{
    IR_EACH_SLOT (slot, statement)
        add_loads(memory, statement, *slot, accesses);
    if (statement->kind == IR_STORE)
        add_access(memory, (Access){statement, statement->address, .type = statement->value->type, .writes = true},
                   accesses);
    if (statement->kind == IR_ATOMIC)
        add_access(memory, (Access){statement, statement->address, NULL, statement->var->type, true, true, false},
                   accesses);
    if (statement->kind == IR_COPY) {
        add_bytes(memory, statement, statement->source, false, accesses);
        add_bytes(memory, statement, statement->address, true, accesses);
    }
    VEC_EACH (argument, &statement->arguments)
        add_bytes(memory, statement, *argument, true, accesses);
    VEC_EACH (item, &statement->items)
        add_bytes(memory, statement, item->value, false, accesses);
    VEC_EACH (reduction, &statement->reductions)
        add_bytes(memory, statement, reduction->target, true, accesses);
}

AccessVec memory_accesses(const Memory *memory, const IrBlock *block)
{
    AccessVec accesses = {0};
    const IrBlock statements = ir_statements(memory->ir, block);
    VEC_EACH (statement, &statements)
        add_statement(memory, *statement, &accesses);
    return accesses;
}

AccessVec memory_own_accesses(const Memory *memory, IrStmt *statement)
{
    AccessVec accesses = {0};
    add_statement(memory, statement, &accesses);
    return accesses;
}

// The descriptor that a pointer was loaded from, or NULL.
static const IrExpr *descriptor_of(const IrExpr *base)
{
    return base->op == IR_LOAD ? address_find_step(base->operands[0], IR_DESCRIPTOR) : NULL;
}

static bool is_loaded(const IrExpr *base)
{
    return base->op == IR_LOAD || base->op == IR_CONVERT;
}

static bool loaded_may_alias(const Memory *memory, const IrExpr *loaded, const IrExpr *other)
{
    const IrExpr *descriptor = descriptor_of(loaded);
    const Root *root = roots_find(memory->roots, other);
    if (root)
        return !descriptor || root->kind == ROOT_FOLLOWED || (descriptor->is_pointer && root->is_aliasable);
    if (!is_loaded(other))
        return false; // local memory that it may point to has an access of its own
    const IrExpr *other_descriptor = descriptor_of(other);
    return !descriptor || !other_descriptor || descriptor->is_pointer || other_descriptor->is_pointer ||
           descriptor->bytes == other_descriptor->bytes;
}

// Whether no other root of this sort can be the same variable. A callee may reach a captured global by its own name.
static bool has_own_storage(const Roots *roots, const Root *root)
{
    if (root->kind == ROOT_FOLLOWED)
        return !root->descriptor->is_pointer;
    if (root->kind != ROOT_CAPTURE)
        return true;
    VEC_EACH (other, &roots->list)
        if ((*other)->kind == ROOT_STATIC && (*other)->var->symbol == root->capture->global)
            return false;
    return root->capture->has_own_storage;
}

static bool bases_may_alias(const Memory *memory, const IrExpr *a, const IrExpr *b)
{
    if (is_loaded(a) || is_loaded(b))
        return is_loaded(a) ? loaded_may_alias(memory, a, b) : loaded_may_alias(memory, b, a);
    const Root *left = roots_find(memory->roots, a), *right = roots_find(memory->roots, b);
    if (!left || !right || memory->roots_are_separate)
        return false;
    // Two paths to an allocatable component, such as p(m)%f and p(n)%f, can be one.
    if (left->kind == ROOT_FOLLOWED && right->kind == ROOT_FOLLOWED &&
        left->descriptor->name == right->descriptor->name)
        return true;
    return left->is_aliasable && right->is_aliasable &&
           !(has_own_storage(memory->roots, left) && has_own_storage(memory->roots, right));
}

static bool is_in_descriptor(const Access *access)
{
    return address_find_step(access->address, IR_DESCRIPTOR) != NULL;
}

// No real can share memory with an integer or logical component, though it may with a member of a common block.
static bool types_keep_apart(const Memory *memory, const Access *integer, const Access *real)
{
    const Root *root = roots_find(memory->roots, integer->base);
    return ir_type_is_integer(integer->type) && (ir_type_is_real(real->type) || ir_type_is_complex(real->type)) &&
           address_find_step(integer->address, IR_FIELD) && !(root && root->kind == ROOT_STATIC);
}

bool memory_may_overlap(const Memory *memory, const Access *a, const Access *b)
{
    if (a->base != b->base) {
        const bool are_typed = a->type != IR_VOID && b->type != IR_VOID;
        return !(are_typed && is_in_descriptor(a) != is_in_descriptor(b)) && !types_keep_apart(memory, a, b) &&
               !types_keep_apart(memory, b, a) && bases_may_alias(memory, a->base, b->base);
    }
    if (!address_find_step(a->address, IR_FIELD) || !address_find_step(b->address, IR_FIELD))
        return true;
    // A callee may run on from a component into the next, as from one member of a common block.
    if (a->statement->kind == IR_CALL || b->statement->kind == IR_CALL)
        return true;
    const Path left = address_path(memory->ir, a->address), right = address_path(memory->ir, b->address);
    return !path_fields_are_disjoint(&left, &right);
}

bool memory_in_same_array(const Memory *memory, const Access *a, const Access *b)
{
    return a->base == b->base && memory_may_overlap(memory, a, b);
}

const Access *memory_find_clash(const Memory *memory, const AccessVec *writers, const AccessVec *others)
{
    VEC_EACH (writer, writers)
        if (writer->writes)
            VEC_EACH (other, others)
                if (memory_may_overlap(memory, writer, other))
                    return writer;
    return NULL;
}

const char *access_name(const Access *access)
{
    const IrExpr *descriptor = descriptor_of(access->base);
    const Name name = descriptor ? descriptor->name : access->base->var ? access->base->var->name : NULL;
    return name ? name : "a temporary";
}

bool statement_has_effect(const IrStmt *statement)
{
    switch (statement->kind) {
    case IR_STORE:
    case IR_COPY:
    case IR_CALL:
    case IR_ATOMIC:
    case IR_ALLOCATE:
    case IR_FREE:
    case IR_PRINT:
    case IR_STOP:
    case IR_FENCE:
        return true;
    default:
        return false;
    }
}

bool statement_is_fence(const IrStmt *statement)
{
    return statement->kind == IR_FENCE;
}

bool statement_is_atomic(const IrStmt *statement)
{
    return statement->kind == IR_ATOMIC;
}
