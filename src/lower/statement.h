// lower/statement.h: executable statements.
#pragma once
#include "lower/context.h"

void lower_statements(Lowering *self, const StmtVec *stmts);
// The same in another scope, whose variables last until their end if it is that of a block construct.
void lower_statements_in(Lowering *self, Scope *scope, const StmtVec *stmts);
