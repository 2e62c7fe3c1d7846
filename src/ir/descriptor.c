#include "ir/descriptor.h"

#include <assert.h>

enum { WORD_BYTES = 8, WORDS_PER_DIMENSION = 3 };

int64_t ir_descriptor_bytes(int rank)
{
    return (int64_t)WORD_BYTES * (rank ? IR_PART_STRIDE + WORDS_PER_DIMENSION * rank : 1);
}

IrExpr *ir_descriptor(IrContext *ir, IrExpr *address, Name name, int rank, int64_t element_bytes, bool is_pointer)
{
    return ir_expr(ir, (IrExpr){.op = IR_DESCRIPTOR,
                                .type = IR_PTR,
                                .integer = rank,
                                .bytes = element_bytes,
                                .name = name,
                                .is_pointer = is_pointer,
                                .operand_count = 1,
                                .operands = {address}});
}

IrExpr *ir_descriptor_part(IrContext *ir, IrExpr *descriptor, IrDescriptorPart part, int dimension)
{
    assert(descriptor->op == IR_DESCRIPTOR);
    const int64_t word = part < IR_PART_STRIDE ? (int)part : (int)part + WORDS_PER_DIMENSION * dimension;
    return ir_field(ir, descriptor, word * WORD_BYTES, WORD_BYTES, NULL);
}

IrExpr *ir_descriptor_load(IrContext *ir, IrExpr *descriptor, IrDescriptorPart part, int dimension)
{
    return ir_load(ir, part == IR_PART_BASE ? IR_PTR : IR_I64, ir_descriptor_part(ir, descriptor, part, dimension));
}
