// runtime/declare.h: variables that are present for as long as they exist.
#pragma once
#include "runtime/device.h"

// Gives the locked device a copy of each declared variable, and follows what was allocated and freed since.
void wf_declared_refresh(Device *device);
