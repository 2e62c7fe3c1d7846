// lower/procedure.h: the device's version of a subroutine or function.
#pragma once
#include "lower/context.h"

// It has a refusal instead of a body if it cannot be lowered. NULL if not even its name can be worked out.
IrProcedure *lower_procedure(FileState *file, const Unit *unit);
