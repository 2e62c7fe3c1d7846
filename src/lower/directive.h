// lower/directive.h: directives inside device code, and what is left of a region's own once the host has done its part.
#pragma once
#include "lower/sharing.h"

// A STMT_DIRECTIVE or STMT_CONSTRUCT in a region or a procedure.
void lower_directive(Lowering *self, const Stmt *stmt);
// The part of a combined construct that `leaves` name, which has the variables of `sharing`.
void lower_construct(Lowering *self, const Stmt *construct, Leaves leaves, Sharing sharing);
// The construct that starts the region, or the `teams` construct that is all its body.
void lower_region_construct(Lowering *self, const Stmt *construct);
// The `teams` construct that is all the body of a `target` construct, or NULL.
const Stmt *nested_teams(const Stmt *construct);
