// lower/statics.h: variables that last as long as the program: those of modules and common blocks, and saved ones.
#pragma once
#include "lower/variable.h"

// The IR_GLOBAL symbol of the memory that holds a variable of a module or common block; NULL for any other variable.
Name static_global_symbol(Arena *arena, Symbol *variable);
Variable static_variable(Lowering *self, Symbol *symbol);
