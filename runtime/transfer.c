#include "runtime/transfer.h"

#include "runtime/attach.h"
#include "runtime/report.h"
#include "runtime/shadow.h"

#include <stdlib.h>
#include <string.h>

enum { SMALL_DOWNLOAD_BYTES = 16 * KIB };

void wf_transfer_rows(Device *device, Direction direction, const Rows *rows, const char *name)
{
    bool is_timed = device->settings->is_timed;
    if (is_timed)
        wf_device_wait(device);
    double start = is_timed ? wf_seconds() : 0;
    device->backend->transfer(device, direction, rows);
    if (direction == TO_DEVICE)
        device_note_work(device);
    if (is_timed) {
        wf_device_wait(device);
        wf_time_transfer(device->site, direction, rows->bytes * rows->count, wf_seconds() - start);
    }
    if (device->settings->notify & NOTIFY_TRANSFERS)
        wf_notify_transfer(device->site, device->number, direction, name, rows->bytes * rows->count);
}

void wf_transfer_across(Device *device, char *to, const char *from, int64_t bytes)
{
    device->backend->copy(device, to, from, bytes);
    device_note_work(device);
}

static char *pinned_address(const Mapping *mapping, const char *address)
{
    return mapping->pinned + (address - mapping->node.range.begin);
}

void wf_read_device(Device *device, const Mapping *mapping, WfRange range, void *value)
{
    if (mapping->pinned) {
        wf_device_wait(device);
        memcpy(value, pinned_address(mapping, range.begin), range_bytes(range));
        return;
    }
    Rows rows = {value, mapping_translate(mapping, range.begin), range_bytes(range), .count = 1};
    wf_transfer_rows(device, TO_HOST, &rows, mapping->name);
}

void wf_write_device(Device *device, Mapping *mapping, WfRange range, const void *value)
{
    if (mapping->pinned) {
        wf_device_wait(device);
        memcpy(pinned_address(mapping, range.begin), value, range_bytes(range));
        return;
    }
    Rows rows = {(char *)value, mapping_translate(mapping, range.begin), range_bytes(range), .count = 1};
    wf_transfer_rows(device, TO_DEVICE, &rows, mapping->name);
    wf_shadow_write(device, mapping, range, value);
}

void wf_clear_device(Device *device, Mapping *mapping)
{
    device->backend->clear(device, range_at(mapping->device, range_bytes(mapping->node.range)));
    device_note_work(device);
    wf_shadow_forget(mapping);
}

static void upload_around_attachments(Device *device, Mapping *mapping, WfRange range)
{
    char *staged = wf_host_allocate(range_bytes(range));
    memcpy(staged, range.begin, range_bytes(range));
    TREE_EACH (const Attachment, attachment, &mapping->layer->attachments, range) {
        WfDescriptor value;
        wf_attachment_device_value(attachment, &value);
        WfRange part = range_common(range, attachment->node.range);
        memcpy(staged + (part.begin - range.begin), (char *)&value + (part.begin - attachment->node.range.begin),
               range_bytes(part));
    }
    wf_write_device(device, mapping, range, staged);
    free(staged);
}

// A dummy argument may stand for a constant, in memory that cannot be written even with the bytes that it has.
static void store_if_changed(char *to, const char *from, int64_t bytes)
{
    if (memcmp(to, from, bytes) != 0)
        memcpy(to, from, bytes);
}

static void download_staged(Device *device, const Mapping *mapping, WfRange range)
{
    char small[SMALL_DOWNLOAD_BYTES];
    char *staged = range_bytes(range) <= SMALL_DOWNLOAD_BYTES ? small : wf_host_allocate(range_bytes(range));
    wf_read_device(device, mapping, range, staged);
    char *next = range.begin;
    TREE_EACH (const Attachment, attachment, &mapping->layer->attachments, range) {
        WfRange skipped = range_common(range, attachment->node.range);
        store_if_changed(next, staged + (next - range.begin), skipped.begin - next);
        next = skipped.end;
    }
    store_if_changed(next, staged + (next - range.begin), range.end - next);
    if (staged != small)
        free(staged);
}

static bool has_attachments(const Mapping *mapping, WfRange range)
{
    return tree_first(&mapping->layer->attachments, range) != NULL;
}

void wf_transfer_range(Device *device, Direction direction, Mapping *mapping, WfRange range)
{
    if (range_is_empty(range))
        return;
    bool is_plain = !has_attachments(mapping, range);
    if (direction == TO_DEVICE && is_plain)
        wf_write_device(device, mapping, range, range.begin);
    else if (direction == TO_DEVICE)
        upload_around_attachments(device, mapping, range);
    else if (is_plain && range_bytes(range) > SMALL_DOWNLOAD_BYTES)
        wf_read_device(device, mapping, range, range.begin);
    else
        download_staged(device, mapping, range);
}

// Moves the runs of the section's first axis in one transfer, if nothing among them needs care.
static bool transfer_plane(Device *device, Direction direction, Mapping *mapping, const Section *section, char *begin)
{
    Rows rows = {begin, mapping_translate(mapping, begin), section->run_bytes, section->repeats[0].count,
                 section->repeats[0].step};
    WfRange range = range_at(begin, (rows.count - 1) * rows.step + rows.bytes);
    if (rows.step < rows.bytes || !range_covers(mapping->node.range, range) || has_attachments(mapping, range))
        return false;
    wf_transfer_rows(device, direction, &rows, mapping->name);
    if (direction == TO_DEVICE)
        wf_shadow_spoil(mapping, range);
    return true;
}

static void transfer_axes(Device *device, Direction direction, Mapping *mapping, const Section *section, char *begin,
                          int32_t rank)
{
    if (rank == 0) {
        WfRange run = range_common(range_at(begin, section->run_bytes), mapping->node.range);
        wf_transfer_range(device, direction, mapping, run);
    } else if (rank > 1 || !transfer_plane(device, direction, mapping, section, begin)) {
        int64_t count = section->repeats[rank - 1].count, step = section->repeats[rank - 1].step;
        for (int64_t index = 0; index < count; index++)
            transfer_axes(device, direction, mapping, section, begin + index * step, rank - 1);
    }
}

void wf_transfer_section(Device *device, Direction direction, Mapping *mapping, const Section *section)
{
    transfer_axes(device, direction, mapping, section, section->range.begin, section->rank);
}
