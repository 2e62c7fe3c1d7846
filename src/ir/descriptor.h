// ir/descriptor.h: pointers and allocatables in memory, which have gfortran's layout (abi/launch.h) on the device too.
// Reach them only through these functions: the marks that they leave let the launcher follow a path such as `g%dx`
// on the host, and tell the runtime what to attach.
#pragma once
#include "ir/build.h"

typedef enum IrDescriptorPart {
    IR_PART_BASE, // IR_PTR, and all there is at rank 0. The others are IR_I64.
    IR_PART_OFFSET,
    IR_PART_ELEMENT_BYTES,
    IR_PART_TYPE, // version, rank, type code and attributes, packed
    IR_PART_SPAN,
    IR_PART_STRIDE, // in spans. This and the bounds belong to a dimension, counted from 0.
    IR_PART_LOWER,
    IR_PART_UPPER,
} IrDescriptorPart;

int64_t ir_descriptor_bytes(int rank);
// Marks `address` as holding the descriptor of `name`. Marking it again changes nothing.
IrExpr *ir_descriptor(IrContext *ir, IrExpr *address, Name name, int rank, int64_t element_bytes, bool is_pointer);
IrExpr *ir_descriptor_part(IrContext *ir, IrExpr *descriptor, IrDescriptorPart part, int dimension); // its address
IrExpr *ir_descriptor_load(IrContext *ir, IrExpr *descriptor, IrDescriptorPart part, int dimension);
