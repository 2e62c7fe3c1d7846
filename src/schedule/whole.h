// schedule/whole.h: the general plan, one kernel in which every team runs the region's whole body.
#pragma once
#include "schedule/kernel.h"

// Why the program could tell any other plan from this one, or NULL.
const char *whole_region_is_required(Schedule *schedule);
void schedule_whole_region(Schedule *schedule);

// A loop whose iterations the region's gangs divide among them, if no loop around it is one.
bool loop_is_for_gangs(const IrStmt *statement);
// The same, or a `gang` loop that runs in order.
bool loop_is_divided_by_gangs(const IrStmt *statement);
// Whether the region asks for a number of gangs, and reads what a divided loop left in a scalar that each gang owns.
bool gangs_keep_own_scalar(const Schedule *schedule);
