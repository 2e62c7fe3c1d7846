// analyse/dependence.h: proving that the iterations of a loop touch different memory.
#pragma once
#include "analyse/memory.h"

// Returns NULL if no iteration writes memory that another touches, and otherwise the obstacle, as a clause.
// Scalars are not its concern.
const char *dependence_obstacle(const Memory *memory, const IrStmt *loop);

// The name of an array that the iterations of a loop all use as the same workspace, or NULL: the loop writes and reads
// elements that do not depend on the iteration. The `accumulators` of reductions are meant for that, an array that
// all fill alike does no harm (analyse/refill.h), and the objects among `unshared` do not count.
const char *dependence_shared_workspace(const Memory *memory, const IrStmt *loop, const IrVarSet *accumulators,
                                        const IrVarSet *unshared);
