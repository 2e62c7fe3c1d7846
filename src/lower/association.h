// lower/association.h: the variables that an internal procedure takes from its host.
#pragma once
#include "lower/context.h"

// Those that the procedure names, or the internal procedures and statement functions that it calls; perhaps more.
// Empty for any other kind of procedure.
const SymbolVec *host_variables_of(Lowering *self, Symbol *procedure);
