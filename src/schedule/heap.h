// schedule/heap.h: arrays whose size only the device can work out.
#pragma once
#include "ir/walk.h"

// Allocates each object on the device's heap if its size mentions one of `varying`, or memory; with `varying` NULL,
// unless it is a small constant. It is freed however its block is left. A full heap stops the program with its name.
void heap_place_objects(IrContext *ir, IrBlock *block, const IrVarSet *varying);
