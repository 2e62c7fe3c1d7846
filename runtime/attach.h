// runtime/attach.h: pointers and allocatables whose device copy points at the device copy of their target.
#pragma once
#include "runtime/device.h"

typedef struct Attachment {
    RangeNode node; // the host's descriptor
    int64_t count;
    char *device_base;
    char value[]; // the host's descriptor as it was when attached
} Attachment;

// The innermost attachment of the descriptor at `address`, or null.
Attachment *wf_attachment_find(const Layer *layer, const void *address);
// Records that the descriptor in `range`, with the host's `value`, points at `device_base`. Moves no data.
Attachment *wf_attachment_add(Layer *layer, WfRange range, const void *value, char *device_base);
void wf_attachments_forget(Layer *layer, WfRange range);
void wf_attachment_device_value(const Attachment *attachment, WfDescriptor *value);

// The descriptor as it was when attached, or else as the host has it. Its base is a host address.
void wf_pointer_value(const Layer *layer, const void *address, int32_t rank, WfDescriptor *value);
// Makes the device's copy of the descriptor in `range` agree with its attachment, or else with the host.
void wf_pointer_refresh(Device *device, WfRange range);

// Returns whether it counted, which it does if both the pointer and its target are present.
bool wf_pointer_attach(Device *device, const WfPointer *pointer);
void wf_pointer_detach(Device *device, const void *address, bool finalize);
