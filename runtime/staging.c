#include "runtime/staging.h"

#include "runtime/cpu/cores.h"
#include "runtime/device.h"

#include <string.h>

enum {
    BUFFER_BYTES = 4 * MIB,
    BUFFERS_FOR_WAITING = 3, // enough to keep both sides busy, where the host waits anyway
    SMALLEST_LATE_LANDING = 128 * KIB,
    BYTES_A_CORE = 512 * KIB,
    BYTES_LIKE_A_ROW = 128, // reaching one takes as long as copying these
};

// Copying on the host -----------------------------------------------------------------------------------------------

typedef struct Copy {
    const Rows *rows;
    char *spread, *packed;
    bool is_packing;
} Copy;

// Copies share `task` of the packed bytes.
static void copy_share(const void *arguments, int64_t task, int64_t tasks)
{
    const Copy *copy = arguments;
    const Rows *rows = copy->rows;
    const int64_t total = rows_bytes(rows), end = total * (task + 1) / tasks;
    int64_t next = total * task / tasks, skipped = next % rows->bytes;
    int64_t row = next / rows->bytes % rows->count, plane = next / rows->bytes / rows->count;
    while (next < end) {
        char *spread = copy->spread + plane * rows->plane_step + row * rows->step + skipped;
        char *packed = copy->packed + next;
        const int64_t bytes = smaller(rows->bytes - skipped, end - next);
        memcpy(copy->is_packing ? packed : spread, copy->is_packing ? spread : packed, bytes);
        next += bytes;
        skipped = 0;
        if (++row == rows->count) {
            row = 0;
            plane++;
        }
    }
}

void wf_rows_copy(const Rows *rows, char *spread, char *packed, bool is_packing)
{
    copy_share(&(Copy){rows, spread, packed, is_packing}, 0, 1);
}

// One core cannot keep up with a GPU's link.
static void copy_on_cores(const Device *device, const Rows *rows, char *packed, bool is_packing)
{
    const int64_t work = rows_bytes(rows) + rows->count * rows->planes * BYTES_LIKE_A_ROW;
    const int64_t tasks = device->backend->target == WF_TARGET_GPU ? work / BYTES_A_CORE : 1;
    wf_cores_copy(copy_share, &(Copy){rows, rows->host, packed, is_packing}, larger(tasks, 1));
}

// Buffers -----------------------------------------------------------------------------------------------------------

static void finish(Device *device, Buffer *buffer)
{
    device->backend->reach(device, buffer->event, true);
    if (buffer->landing.host) {
        copy_on_cores(device, &buffer->landing, buffer->bytes, false);
        device->staging.landing_count--;
    }
    buffer->landing.host = NULL;
    buffer->serial = 0;
}

static bool has_arrived(Device *device, const Buffer *buffer)
{
    return device->backend->reach(device, buffer->event, false);
}

// A free one of the first `count`. They are made as they are needed, since pinning is slow.
static Buffer *take_buffer(Device *device, int count)
{
    Buffer *buffers = device->staging.buffers, *oldest = buffers, *unmade = NULL;
    for (Buffer *buffer = buffers; buffer < buffers + count && !unmade; buffer++) {
        if (!buffer->bytes)
            unmade = buffer;
        else if (buffer->serial < oldest->serial)
            oldest = buffer;
    }
    if (unmade && (!oldest->bytes || (oldest->serial && !has_arrived(device, oldest)))) {
        char *unused;
        unmade->bytes = device->backend->allocate_pinned(device, BUFFER_BYTES, &unused);
        return unmade;
    }
    if (oldest->serial)
        finish(device, oldest);
    return oldest;
}

// No two landings overlap, so their order does not matter.
static void land(Device *device, WfRange range, bool waits)
{
    Staging *staging = &device->staging;
    for (Buffer *buffer = staging->buffers; staging->landing_count && buffer < staging->buffers + STAGING_BUFFER_COUNT;
         buffer++) {
        if (buffer->landing.host && range_overlaps(rows_range(&buffer->landing), range) &&
            (waits || has_arrived(device, buffer)))
            finish(device, buffer);
    }
}

static void lock_and_land(Device *device, WfRange range, bool waits)
{
    if (!device->staging.landing_count)
        return;
    pthread_mutex_lock(&device->staging.lock);
    land(device, range, waits);
    pthread_mutex_unlock(&device->staging.lock);
}

void wf_staging_land_finished(Device *device)
{
    lock_and_land(device, EVERYWHERE, false);
}

void wf_staging_land(Device *device, WfRange range)
{
    lock_and_land(device, range, true);
}

// Transfers ---------------------------------------------------------------------------------------------------------

typedef struct Move {
    Device *device;
    Queue queue;
    Direction direction;
    int buffer_count;
} Move;

static void move_piece(const Move *move, const Rows *piece)
{
    Device *device = move->device;
    Buffer *buffer = take_buffer(device, move->buffer_count);
    if (move->direction == TO_DEVICE) {
        copy_on_cores(device, piece, buffer->bytes, true);
    } else {
        buffer->landing = *piece;
        device->staging.landing_count++;
    }
    device->backend->transfer(device, move->queue, move->direction, piece, buffer->bytes);
    device->backend->mark(device, move->queue, &buffer->event);
    buffer->serial = ++device->staging.serial;
}

// Divides the rows along their outermost axis until each piece fits a buffer.
static void move_pieces(const Move *move, const Rows *rows)
{
    if (rows_bytes(rows) <= BUFFER_BYTES) {
        move_piece(move, rows);
        return;
    }
    Rows piece = *rows;
    int64_t *extent = rows->planes > 1 ? &piece.planes : rows->count > 1 ? &piece.count : &piece.bytes;
    const int64_t step = rows->planes > 1 ? rows->plane_step : rows->count > 1 ? rows->step : 1;
    const int64_t total = *extent, each = larger(BUFFER_BYTES / (rows_bytes(rows) / total), 1);
    for (int64_t first = 0; first < total; first += each) {
        *extent = smaller(each, total - first);
        piece.host = rows->host + first * step;
        piece.device = rows->device + first * step;
        move_pieces(move, &piece);
    }
}

static void move_small(Device *device, Queue queue, Direction direction, const Rows *rows)
{
    if (direction == TO_DEVICE) {
        char packed[SMALL_UPLOAD_BYTES];
        device->backend->transfer(device, queue, TO_DEVICE, rows, memcpy(packed, rows->host, rows->bytes));
        return;
    }
    char *packed = take_buffer(device, STAGING_BUFFER_COUNT)->bytes;
    device->backend->transfer(device, queue, TO_HOST, rows, packed);
    device->backend->wait(device, queue);
    memcpy(rows->host, packed, rows->bytes);
}

void wf_staging_move(Device *device, Queue queue, Direction direction, const Rows *rows, bool may_land_later)
{
    pthread_mutex_lock(&device->staging.lock);
    land(device, rows_range(rows), true);
    if (rows->count * rows->planes == 1 && rows->bytes <= SMALL_UPLOAD_BYTES) {
        move_small(device, queue, direction, rows);
    } else {
        const int count = queue == DEFAULT_QUEUE ? BUFFERS_FOR_WAITING : STAGING_BUFFER_COUNT;
        move_pieces(&(Move){device, queue, direction, count}, rows);
        if (!may_land_later || rows_bytes(rows) < SMALLEST_LATE_LANDING)
            land(device, rows_range(rows), true);
    }
    pthread_mutex_unlock(&device->staging.lock);
}

// Takes as many from the start as fit a buffer, and returns their number.
static int64_t download_together(Device *device, const Download *downloads, int64_t count)
{
    pthread_mutex_lock(&device->staging.lock);
    char *packed = take_buffer(device, STAGING_BUFFER_COUNT)->bytes;
    int64_t taken = 0;
    for (int64_t used = 0; taken < count && used + downloads[taken].bytes <= BUFFER_BYTES; taken++) {
        const Rows rows = single_row(NULL, downloads[taken].device, downloads[taken].bytes);
        device->backend->transfer(device, DEFAULT_QUEUE, TO_HOST, &rows, packed + used);
        used += rows.bytes;
    }
    device->backend->wait(device, DEFAULT_QUEUE);
    for (int64_t index = 0; index < taken; packed += downloads[index++].bytes)
        memcpy(downloads[index].host, packed, downloads[index].bytes);
    pthread_mutex_unlock(&device->staging.lock);
    return taken;
}

void wf_staging_download(Device *device, const Download *downloads, int64_t count)
{
    for (const Download *next = downloads, *end = downloads + count; next < end;) {
        if (next->bytes <= BUFFER_BYTES) {
            next += download_together(device, next, end - next);
        } else {
            const Rows rows = single_row(next->host, next->device, next->bytes);
            wf_staging_move(device, DEFAULT_QUEUE, TO_HOST, &rows, false);
            next++;
        }
    }
}
