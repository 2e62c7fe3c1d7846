#include "optimise/optimise.h"

#include "analyse/address.h"

enum { MAX_PIECES = 64 };

typedef struct Piece {
    int64_t offset;
    IrVar *scalar;
} Piece;

typedef struct Candidate {
    VEC(Piece) pieces;
    IrType only_type; // of an array reduction
    bool is_spoilt;
} Candidate;

typedef struct Splitter {
    IrContext *ir;
    Map candidates; // by object
    bool has_changed;
} Splitter;

static Candidate *candidate_at(const Splitter *splitter, IrExpr *address)
{
    const IrExpr *base = address_base(address);
    Candidate *candidate = base->op == IR_ADDRESS ? map_get(&splitter->candidates, base->var) : NULL;
    return candidate && !candidate->is_spoilt ? candidate : NULL;
}

// The scalar that stands for this access, made on first use. An access that cannot have one spoils the object.
static IrVar *piece_at(const Splitter *splitter, IrExpr *address, IrType type)
{
    IrContext *ir = splitter->ir;
    Candidate *candidate = candidate_at(splitter, address);
    if (!candidate)
        return NULL;
    int64_t offset = 0;
    candidate->is_spoilt =
        !ir_is_integer(address_offset(ir, address), &offset) || (candidate->only_type && type != candidate->only_type);
    VEC_EACH (piece, &candidate->pieces) {
        if (piece->offset == offset && piece->scalar->type == type)
            return piece->scalar;
        candidate->is_spoilt |=
            offset < piece->offset + ir_type_bytes(piece->scalar->type) && piece->offset < offset + ir_type_bytes(type);
    }
    candidate->is_spoilt |= candidate->pieces.count == MAX_PIECES;
    VEC_PUSH(&ir->scratch, &candidate->pieces, (Piece){offset, ir_scalar(ir, type, address_base(address)->var->name)});
    return VEC_LAST(&candidate->pieces).scalar;
}

static void survey_expr(const Splitter *splitter, IrExpr *expr);

static void survey_access(const Splitter *splitter, IrExpr *address, IrType type)
{
    piece_at(splitter, address, type);
    for (; address_is_step(address); address = address->operands[0])
        for (int i = 1; i < address->operand_count; i++)
            survey_expr(splitter, address->operands[i]);
    if (address->op != IR_ADDRESS)
        survey_expr(splitter, address);
}

static void survey_expr(const Splitter *splitter, IrExpr *expr)
{
    if (expr->op == IR_LOAD) {
        survey_access(splitter, expr->operands[0], expr->type);
        return;
    }
    Candidate *escaping = expr->op == IR_ADDRESS ? candidate_at(splitter, expr) : NULL;
    if (escaping)
        escaping->is_spoilt = true;
    for (int i = 0; i < expr->operand_count; i++)
        survey_expr(splitter, expr->operands[i]);
}

static void add_candidate(Splitter *splitter, IrVar *object, IrType only_type)
{
    Candidate *candidate = ARENA_NEW(&splitter->ir->scratch, Candidate);
    candidate->only_type = only_type;
    map_put(&splitter->ir->scratch, &splitter->candidates, object, candidate);
}

static void survey(Splitter *splitter, const IrBlock *block)
{
    const IrBlock statements = ir_statements(splitter->ir, block);
    VEC_EACH (statement, &statements) {
        if (ir_declares_object(*statement))
            add_candidate(splitter, (*statement)->var, IR_VOID);
        VEC_EACH (reduction, &(*statement)->reductions)
            if (reduction->target && reduction->count->op == IR_INTEGER)
                add_candidate(splitter, reduction->var, reduction->type);
    }
    VEC_EACH (statement, &statements)
        IR_EACH_SLOT (slot, *statement) {
            if ((*statement)->kind == IR_STORE && slot == &(*statement)->address)
                survey_access(splitter, *slot, (*statement)->value->type);
            else
                survey_expr(splitter, *slot);
        }
}

static IrExpr *read_piece(IrExpr *expr, void *context)
{
    const Splitter *splitter = context;
    IrVar *scalar = expr->op == IR_LOAD ? piece_at(splitter, expr->operands[0], expr->type) : NULL;
    return scalar ? ir_read(splitter->ir, scalar) : expr;
}

// Each piece becomes a scalar reduction that is loaded from the target before the loop, and stored after it.
static void split_reductions(Splitter *splitter, const IrBuilder *builder, IrStmt *loop)
{
    IrContext *ir = splitter->ir;
    const IrReductionVec original = loop->reductions;
    IrBlock after = {0};
    const IrBuilder afterwards = ir_into(builder, &after);
    loop->reductions = (IrReductionVec){0};
    VEC_EACH (reduction, &original) {
        const Candidate *candidate = candidate_at(splitter, ir_address(ir, reduction->var));
        if (!candidate) {
            VEC_PUSH(&ir->arena, &loop->reductions, *reduction);
            continue;
        }
        splitter->has_changed = true;
        IrExpr *target = ir_let(builder, reduction->target);
        VEC_EACH (piece, &candidate->pieces) {
            const int64_t bytes = ir_type_bytes(reduction->type);
            IrExpr *element = ir_index(ir, target, ir_i64(ir, piece->offset / bytes), ir_i64(ir, bytes));
            ir_declare(builder, piece->scalar, ir_load(ir, reduction->type, element));
            ir_store(&afterwards, element, ir_read(ir, piece->scalar));
            VEC_PUSH(&ir->arena, &loop->reductions,
                     (IrReduction){reduction->op, reduction->type, reduction->is_logical, .var = piece->scalar});
        }
    }
    ir_append(builder, loop);
    ir_append_block(builder, &after);
}

static void split_block(Splitter *splitter, IrBlock *block)
{
    IrContext *ir = splitter->ir;
    const IrBlock original = *block;
    *block = (IrBlock){0};
    VEC_EACH (each, &original) {
        IrStmt *statement = *each;
        const IrBuilder builder = {ir, block, statement->location};
        IR_EACH_SLOT (slot, statement)
            *slot = ir_rewrite(ir, *slot, read_piece, splitter);
        split_block(splitter, &statement->body);
        split_block(splitter, &statement->otherwise);
        const Candidate *declared =
            statement->kind == IR_DECLARE ? candidate_at(splitter, ir_address(ir, statement->var)) : NULL;
        IrVar *stored =
            statement->kind == IR_STORE ? piece_at(splitter, statement->address, statement->value->type) : NULL;
        splitter->has_changed |= declared != NULL;
        if (declared)
            VEC_EACH (piece, &declared->pieces)
                ir_declare(&builder, piece->scalar, NULL);
        else if (stored)
            ir_assign(&builder, stored, statement->value);
        else
            split_reductions(splitter, &builder, statement);
    }
}

bool optimise_split_objects(IrContext *ir, IrBlock *block)
{
    Splitter splitter = {.ir = ir};
    survey(&splitter, block);
    if (splitter.candidates.count)
        split_block(&splitter, block);
    return splitter.has_changed;
}
