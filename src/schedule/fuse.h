// schedule/fuse.h: remove the private arrays that only carry values from one inner nest to the next.
//
//   parallel k; private t(n)                       parallel (k, i = 2:n)
//     parallel i = 1:n;  t(i) = f(a(i, k))    =>     t0 = f(a(i - 1, k)); t1 = f(a(i, k))
//     parallel i = 2:n;  b(i, k) = t(i) - t(i-1)     b(i, k) = t1 - t0
//
// Each nest that writes other memory becomes a perfect nest of its own, which recomputes the elements it reads by
// running their producers' iterations, under the producers' own bounds. An element that nothing wrote reads as 0.
#pragma once
#include "schedule/nest.h"

typedef struct Fusion Fusion;

typedef struct FusedNest {
    Nest nest;         // its body still has its accesses to private arrays
    IrExpr *condition; // IR_BOOL, for the launcher: if false, the nest does nothing
    Fusion *fusion;
    size_t stage;
    IrBlock one_point; // the body once expanded, for estimates
} FusedNest;

typedef VEC(FusedNest) FusedNestVec;

typedef struct FusionResult {
    const Fusion *fusion;
    FusedNestVec nests;   // to be run in order
    IrExpr *facts;        // IR_BOOL: what the launcher must check, such as that two callees agree on a shape
    const char *obstacle; // if not NULL there is no result, and this says why
    Location obstacle_location;
    IrVarSet culprits; // the private arrays that the obstacle comes from, if it does
} FusionResult;

// Leaves `nest` as it was. It and `memory` must outlive the result.
FusionResult fuse_nest(const Memory *memory, const Nest *nest);
// Says what a fusion without an obstacle does.
void fusion_remark(const FusionResult *result, Remarks *remarks);

// Replaces the private arrays in `points`, which holds one or more copies of the nest's body, and puts the producers
// first. Copies that need the same element share it. `ranges` bound the indices that the copies use.
void fusion_expand(const FusedNest *fused, const IndexRangeVec *ranges, IrBlock *points);
// Puts first the scalars that the outer loop worked out between its nests.
void fusion_add_preamble(const FusedNest *fused, IrBlock *body);
// The nest with the code of one point, preamble included, to see what memory it touches.
Nest fusion_whole_nest(const FusedNest *fused);
// Whether copies of the body may differ in this index: the preamble is for one iteration of the outer loops.
bool fusion_may_take_rows(const FusedNest *fused, const IrVar *index);
