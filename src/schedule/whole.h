// schedule/whole.h: the general plan, one kernel in which every team runs the region's whole body.
#pragma once
#include "schedule/kernel.h"

// Why the program could tell any other plan from this one, or NULL.
const char *whole_region_is_required(Schedule *schedule);
void schedule_whole_region(Schedule *schedule);

// A loop whose iterations the region's gangs divide among them, if no loop around it is one.
bool loop_is_for_gangs(const IrStmt *statement);
