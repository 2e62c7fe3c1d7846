#include "runtime/attach.h"

#include "runtime/transfer.h"

#include <stdlib.h>
#include <string.h>

Attachment *wf_attachment_find(const Layer *layer, const void *address)
{
    for (; layer; layer = layer->outer) {
        Attachment *attachment = tree_at(&layer->attachments, address);
        if (attachment && attachment->node.range.begin == address)
            return attachment;
    }
    return NULL;
}

Attachment *wf_attachment_add(Layer *layer, WfRange range, const void *value, char *device_base)
{
    Attachment *attachment = wf_host_allocate((int64_t)sizeof *attachment + range_bytes(range));
    attachment->node.range = range;
    attachment->device_base = device_base;
    memcpy(attachment->value, value, range_bytes(range));
    wf_attachments_forget(layer, range);
    wf_tree_insert(&layer->attachments, &attachment->node);
    return attachment;
}

void wf_attachments_forget(Layer *layer, WfRange range)
{
    TREE_EACH (Attachment, attachment, &layer->attachments, range) {
        wf_tree_remove(&layer->attachments, &attachment->node);
        free(attachment);
    }
}

void wf_attachment_device_value(const Attachment *attachment, WfDescriptor *value)
{
    memcpy(value, attachment->value, range_bytes(attachment->node.range));
    value->base = attachment->device_base;
}

void wf_pointer_value(const Layer *layer, const void *address, int32_t rank, WfDescriptor *value)
{
    const Attachment *attachment = wf_attachment_find(layer, address);
    int64_t bytes = descriptor_bytes(rank);
    bool is_attached = attachment && range_bytes(attachment->node.range) >= bytes;
    memcpy(value, is_attached ? attachment->value : address, bytes);
}

void wf_pointer_refresh(Device *device, WfRange range)
{
    const Attachment *attachment = wf_attachment_find(device->layer, range.begin);
    WfDescriptor value;
    memcpy(&value, range.begin, range_bytes(range));
    if (attachment)
        wf_attachment_device_value(attachment, &value);
    Piece piece = layer_piece(device->layer, range);
    if (piece.mapping)
        wf_write_device(device, piece.mapping, piece.range, &value);
}

// Finds the pointer's base as the device sees it. One that points at nothing needs no translation.
static bool translate_target(const Device *device, const WfPointer *pointer, char **device_base)
{
    const WfDescriptor *descriptor = pointer->address;
    *device_base = descriptor->base;
    if (!descriptor->base)
        return true;
    // The size of a polymorphic or deferred-length scalar is not in its descriptor.
    int64_t element_bytes = pointer->rank ? pointer->element_bytes : larger(pointer->element_bytes, 1);
    WfRange target = wf_descriptor_range(descriptor, pointer->rank, element_bytes);
    if (range_is_empty(target))
        return true;
    const Mapping *mapping = tree_first(&device->table.mappings, target);
    if (mapping)
        *device_base = mapping_translate(mapping, descriptor->base);
    return mapping || is_device_address(device, target.begin);
}

bool wf_pointer_attach(Device *device, const WfPointer *pointer)
{
    WfRange range = range_at(pointer->address, descriptor_bytes(pointer->rank));
    const Mapping *parent = tree_first(&device->table.mappings, range);
    char *device_base;
    if (!parent || !range_covers(parent->node.range, range) || !translate_target(device, pointer, &device_base))
        return false;
    Attachment *attachment = wf_attachment_find(&device->table, pointer->address);
    int64_t count = attachment && attachment->device_base == device_base ? attachment->count : 0;
    if (!count || !range_covers(attachment->node.range, range) ||
        memcmp(attachment->value, range.begin, range_bytes(range)) != 0) {
        attachment = wf_attachment_add(&device->table, range, range.begin, device_base);
        wf_pointer_refresh(device, range);
    }
    attachment->count = count + 1;
    return true;
}

void wf_pointer_detach(Device *device, const void *address, bool finalize)
{
    Attachment *attachment = wf_attachment_find(&device->table, address);
    if (!attachment || (--attachment->count > 0 && !finalize))
        return;
    WfRange range = attachment->node.range;
    wf_attachments_forget(&device->table, range);
    wf_pointer_refresh(device, range);
}
