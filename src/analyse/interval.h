// analyse/interval.h: the least and greatest value of a subscript over a box of loop indices.
#pragma once
#include "ir/walk.h"

typedef struct IndexRange {
    IrVar *index;
    IrExpr *lower, *upper;
    const IrStmt *loop; // where it came from, for remarks; may be NULL
} IndexRange;

typedef VEC(IndexRange) IndexRangeVec;

typedef struct Interval {
    IrExpr *least, *greatest; // IR_I64
} Interval;

// `ranges` run from the outermost, and their bounds may mention earlier indices. The result holds if no range is
// empty. Returns false if `expr` is not linear in the indices.
bool interval_of(IrContext *ir, IrExpr *expr, const IndexRangeVec *ranges, Interval *interval);

// The IR_I64 number of iterations, never negative.
IrExpr *index_range_count(IrContext *ir, const IndexRange *range);
