// lower/intrinsic.h: the intrinsic procedures. Each family has a file of its own.
#pragma once
#include "lower/array.h"

// A function with a scalar result, or one element of an elemental function, or a subroutine.
Value lower_intrinsic(Lowering *self, const Term *term);

typedef const Operand *Preparer(Lowering *self, const Term *term);
// For a function that takes whole arrays and may give one; NULL for any other.
Preparer *intrinsic_preparer(const Term *term);

// For the families. These return NULL for an intrinsic of another family.
IrExpr *lower_numeric_intrinsic(Lowering *self, const Term *term);
IrExpr *lower_bit_intrinsic(Lowering *self, const Term *term);
IrExpr *lower_inquiry(Lowering *self, const Term *term);
IrExpr *integer_modulo(Lowering *self, IrExpr *a, IrExpr *p);
void lower_mvbits(Lowering *self, const Term *term);
Value lower_transfer(Lowering *self, const Term *term);

Preparer prepare_bounds, prepare_reduction, prepare_location, prepare_dot_product, prepare_matmul, prepare_transpose,
    prepare_reshape, prepare_spread, prepare_pack, prepare_unpack, prepare_shift;

// NULL if it is absent.
static inline const Term *argument_of(const Term *intrinsic, size_t position)
{
    return position < intrinsic->arguments.count ? intrinsic->arguments.items[position] : NULL;
}

IrExpr *number_argument(Lowering *self, const Term *intrinsic, size_t position);
// An argument that is a number or a logical, ready to be repeated.
IrExpr *shared_argument(Lowering *self, const Term *intrinsic, size_t position);
// An optional scalar argument, or `otherwise` if it is left out or is an absent dummy. It has the type of `otherwise`.
IrExpr *optional_argument(Lowering *self, const Term *argument, IrExpr *otherwise);
// Refuses an optional dummy as an argument whose absence is not supported.
const Term *present_argument(Lowering *self, const Term *intrinsic, size_t position);
// A `dim` argument counted from 0, as an IR_I64; the first dimension if it is NULL.
IrExpr *dimension_argument(Lowering *self, const Term *dim, int rank);

// These three take a dimension that need not be a constant.
IrExpr *pick_dimension(Lowering *self, IrExpr *const *list, int rank, IrExpr *dimension);
// Writes the `rank` - 1 items of `list` other than that of `dimension`.
void drop_dimension(Lowering *self, IrExpr **result, IrExpr *const *list, int rank, IrExpr *dimension);
// Writes `rank` items: those of `list`, with `item` put in at `dimension`.
void insert_dimension(Lowering *self, IrExpr **result, IrExpr *const *list, int rank, IrExpr *dimension, IrExpr *item);
