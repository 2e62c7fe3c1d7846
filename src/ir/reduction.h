// ir/reduction.h: the arithmetic of reductions.
#pragma once
#include "ir/build.h"

IrExpr *reduction_identity(IrContext *ir, const IrReduction *reduction);
IrExpr *reduction_combine(IrContext *ir, const IrReduction *reduction, IrExpr *left, IrExpr *right);
// The address of an element of an array of `type`.
IrExpr *reduce_element(IrContext *ir, IrExpr *array, IrExpr *index, IrType type);
// Gives the accumulators their identity, declaring those of arrays.
void reduce_start(const IrBuilder *builder, const IrReductionVec *reductions);
// Adds the accumulator of an array into the target, atomically. Elements that still hold the identity are not touched.
void reduce_array_into_target(const IrBuilder *builder, const IrReduction *reduction);
