// inline/choose.h: turns a call with a key into a test and a plain call for each choice that the program has.
#pragma once
#include "inline/program.h"

// Appends the tests, which take over the call's `otherwise`. Returns how many procedures they may call.
size_t choose_callee(const Program *program, const IrBuilder *builder, const IrStmt *call);
