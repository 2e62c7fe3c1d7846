// What kernels print, and their stops. Both are replayed through libgfortran, so they look like the host's own, and
// take their turn with its buffered output.
#include "abi/log.h"
#include "runtime/call.h"
#include "runtime/thread.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_LOG_BYTES = 16 * MIB, CPU_STOP_GRACE_MICROSECONDS = 10000 };

// After a stop, the rest of a kernel gets this long to end, which threads that wait for the stopped one never do.
static const double stop_grace_seconds = 1;

// The start of libgfortran's record of a write statement, which has not changed since GCC 8.
typedef struct Statement {
    int32_t flags, unit;
    const char *file;
    int32_t line;
    char *unused[7];
    const char *format;
    size_t format_bytes;
    size_t advance_bytes;
    const char *advance;
    char rest[1024];
} Statement;

enum { STATEMENT_IS_LIST_DIRECTED = 1 << 7, STATEMENT_HAS_FORMAT = 1 << 12, STATEMENT_HAS_ADVANCE = 1 << 13 };

void _gfortran_st_write(Statement *statement);
void _gfortran_st_write_done(Statement *statement);
void _gfortran_transfer_logical_write(Statement *statement, const void *value, int kind);
void _gfortran_transfer_integer_write(Statement *statement, const void *value, int kind);
void _gfortran_transfer_real_write(Statement *statement, const void *value, int kind);
void _gfortran_transfer_complex_write(Statement *statement, const void *value, int kind);
void _gfortran_transfer_character_write(Statement *statement, const void *value, size_t length);
_Noreturn void _gfortran_stop_numeric(int code, bool is_quiet);
_Noreturn void _gfortran_stop_string(const char *message, size_t length, bool is_quiet);
_Noreturn void _gfortran_error_stop_numeric(int code, bool is_quiet);
_Noreturn void _gfortran_error_stop_string(const char *message, size_t length, bool is_quiet);

static void write_item(Statement *statement, const WfLogItem *item)
{
    switch (item->type) {
    case WF_LOG_LOGICAL:
        _gfortran_transfer_logical_write(statement, item + 1, item->bytes);
        break;
    case WF_LOG_INTEGER:
        _gfortran_transfer_integer_write(statement, item + 1, item->bytes);
        break;
    case WF_LOG_REAL:
        _gfortran_transfer_real_write(statement, item + 1, item->bytes);
        break;
    case WF_LOG_COMPLEX:
        _gfortran_transfer_complex_write(statement, item + 1, item->bytes / 2);
        break;
    default:
        _gfortran_transfer_character_write(statement, item + 1, item->bytes);
    }
}

static void set_format(Statement *statement, const char *format, size_t bytes)
{
    const size_t mark = strlen(WF_NO_ADVANCE);
    statement->flags = STATEMENT_HAS_FORMAT;
    statement->format = format;
    statement->format_bytes = bytes;
    if (bytes < mark || memcmp(format + bytes - mark, WF_NO_ADVANCE, mark) != 0)
        return;
    statement->flags |= STATEMENT_HAS_ADVANCE;
    statement->advance = "no";
    statement->advance_bytes = strlen(statement->advance);
}

static void write_record(const WfLogRecord *record, const WfSite *site)
{
    Statement statement = {STATEMENT_IS_LIST_DIRECTED, record->unit, site->file, .line = site->line};
    const char *next = (const char *)(record + 1);
    if (record->format_bytes != WF_LIST_DIRECTED) {
        set_format(&statement, next, record->format_bytes);
        next += WF_LOG_PADDED(record->format_bytes);
    }
    _gfortran_st_write(&statement);
    for (int index = 0; index < record->item_count; index++) {
        const WfLogItem *item = (const WfLogItem *)next;
        write_item(&statement, item);
        next += sizeof *item + WF_LOG_PADDED(item->bytes);
    }
    _gfortran_st_write_done(&statement);
}

// After a stop or a fault, some records are unfinished.
static void write_records(const WfLog *log, const WfSite *site)
{
    int64_t end = smaller(log->used, log->capacity), offset = 0;
    while (offset + (int64_t)sizeof(WfLogRecord) <= end) {
        const WfLogRecord *record = (const WfLogRecord *)((const char *)(log + 1) + offset);
        if (record->bytes <= 0)
            break;
        if (__atomic_load_n(&record->is_complete, __ATOMIC_ACQUIRE))
            write_record(record, site);
        offset += record->bytes;
    }
    if (log->used > log->capacity)
        fprintf(stderr,
                "%s:%d: warning: some of this region's output is lost: it needs %s, but WARPFORT_PRINT_BUFFER is %s\n",
                site->file, site->line, wf_size_text(log->used).text, wf_size_text(log->capacity).text);
}

static bool has_stopped(const WfLog *log)
{
    return __atomic_load_n(&log->stop.is_complete, __ATOMIC_ACQUIRE);
}

static _Noreturn void stop_program(const WfStop *stop)
{
    fprintf(stderr, "%s:%d: %s in a kernel\n", stop->file, stop->line, stop->is_error ? "error stop" : "stop");
    const char *message = stop->has_message ? stop->message : NULL;
    size_t length = message ? larger(stop->message_bytes, 0) : 0;
    if (stop->is_error && stop->has_code)
        _gfortran_error_stop_numeric((int)stop->code, false);
    if (stop->is_error)
        _gfortran_error_stop_string(message, length, false);
    if (stop->has_code)
        _gfortran_stop_numeric((int)stop->code, false);
    _gfortran_stop_string(message, length, false);
}

void wf_error_stop(const char *message, const char *file, int32_t line)
{
    fprintf(stderr, "%s:%d: error stop in a region\n", file, line);
    _gfortran_error_stop_string(message, strlen(message), false);
}

// Returns when the kernel has ended or faulted, or has stopped and had its time.
static void await_kernel(Device *device, const WfLog *log)
{
    double deadline = 0;
    while (device->backend->poll(device, device->queue) == PROGRESS_BUSY) {
        if (!has_stopped(log))
            continue;
        if (deadline == 0)
            deadline = wf_seconds() + stop_grace_seconds;
        if (wf_seconds() > deadline)
            return;
    }
}

static void drain(Device *device, const WfSite *site)
{
    WfLog *log = (WfLog *)(device ? device->log.host : wf_thread_state()->log);
    if (device)
        await_kernel(device, log);
    write_records(log, site);
    if (has_stopped(log))
        stop_program(&log->stop);
    if (device)
        wf_device_wait(device);
    memset(log + 1, 0, smaller(log->used, log->capacity));
    log->used = 0;
}

// Kernels on the host's cores and on the emulator end the program from within, so no other thread can hold it up.
void wf_leave_kernel(void *log)
{
    static atomic_flag is_leaving = ATOMIC_FLAG_INIT;
    const WfLog *stopped = log;
    while (atomic_flag_test_and_set(&is_leaving))
        pause();
    // Other threads may be in the middle of a record, or of the stop itself.
    do
        usleep(CPU_STOP_GRACE_MICROSECONDS);
    while (!has_stopped(stopped));
    write_records(stopped, &(WfSite){stopped->stop.file, .line = stopped->stop.line});
    stop_program(&stopped->stop);
}

void *wf_log(WfCall *call)
{
    Call *state = call_state(call);
    Device *device = state->device;
    char **log = device ? &device->log.host : &wf_thread_state()->log;
    if (!*log) {
        int64_t capacity = state->settings->log_bytes ? state->settings->log_bytes : DEFAULT_LOG_BYTES;
        int64_t bytes = (int64_t)sizeof(WfLog) + capacity;
        *log = device ? device->backend->allocate_pinned(device, bytes, &device->log.device) : wf_host_allocate(bytes);
        ((WfLog *)*log)->capacity = capacity;
    }
    state->drain_log = drain;
    return device ? device->log.device : *log;
}
