// analyse/loops.h: deciding which loops may be spread over threads, and what that means for their scalars.
#pragma once
#include "analyse/memory.h"
#include "base/remarks.h"

// What classifying finds out about the gangs of a region.
typedef struct GangNeeds {
    bool have_workspace;    // a loop's iterations use their gang's own array, so each gang must take its share in turn
    bool have_ordered_loop; // one that they were to divide runs in order
} GangNeeds;

typedef struct LoopAnalysis {
    IrContext *ir;
    const Roots *roots;
    const IrBlock *body;      // of the whole region
    const IrVarSet *returned; // the scalars whose last value the host sees
    bool spreads_auto;
    Remarks *remarks;
    Diagnostics *diagnostics;
    const char *directive; // that says a loop is independent, in the region's own model
    IrVarSet *privatised;  // gains the scalars that are made private to some loop
    GangNeeds *gangs;      // NULL if the region has none
} LoopAnalysis;

// Afterwards no loop is IR_AUTO: those proved independent are IR_ELEMENTWISE, and the rest IR_SEQUENTIAL.
// In a loop that may be spread, a scalar that is only accumulated is among the loop's reductions, and any other that
// the body sets is declared inside it unless it is read afterwards.
void loops_classify(const LoopAnalysis *analysis);

// Gives each iteration its own copy of the scalars.
void loops_privatise(IrContext *ir, IrStmt *loop, const IrVarSet *scalars);

// Whether the value that `statement` leaves in `var` may be needed.
bool loops_is_live_after(const LoopAnalysis *analysis, const IrStmt *statement, const IrVar *var);

bool loop_is_marked_parallel(const IrStmt *statement);
// A loop that has more to it than a few elements of array syntax, and may be spread.
bool loop_may_spread(const IrStmt *statement);
