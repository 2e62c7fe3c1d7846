// lower/region.h: compute regions.
#pragma once
#include "lower/capture.h"

// Fills in the region and captures of `lowered`, whose construct, unit and scope are set. `enclosing` are the data
// constructs around it. Returns false, and fills `failure`, if it cannot be lowered.
bool lower_region(FileState *file, LoweredRegion *lowered, const DirectiveVec *enclosing, Failure *failure);
