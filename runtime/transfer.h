// runtime/transfer.h: moving bytes between the host and a mapping. Ranges are host addresses that the mapping holds.
#pragma once
#include "runtime/device.h"
#include "runtime/views.h"

// Moves rows by their device address, and reports it under `name`.
void wf_transfer_rows(Device *device, Direction direction, const Rows *rows, const char *name);
// Within the device.
void wf_transfer_across(Device *device, char *to, const char *from, int64_t bytes);

// The device's bytes as they are, attached pointers included.
void wf_read_device(Device *device, const Mapping *mapping, WfRange range, void *value);
void wf_write_device(Device *device, Mapping *mapping, WfRange range, const void *value);
void wf_clear_device(Device *device, Mapping *mapping);

// Between the variable and its copy. Each side keeps its own value of an attached pointer.
void wf_transfer_range(Device *device, Direction direction, Mapping *mapping, WfRange range);
// The same for as much of the section as the mapping holds.
void wf_transfer_section(Device *device, Direction direction, Mapping *mapping, const Section *section);
