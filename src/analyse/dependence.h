// analyse/dependence.h: proving that the iterations of a loop touch different memory.
#pragma once
#include "analyse/memory.h"

// Returns NULL if no iteration writes memory that another touches, and otherwise the obstacle, as a clause.
// Scalars are not its concern.
const char *dependence_obstacle(const Memory *memory, const IrStmt *loop);
