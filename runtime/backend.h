// runtime/backend.h: what differs between the kinds of device. The host's cores are not a device: see cpu/cores.h.
//
// All work goes into one in-order queue. Each function but `wait` and `poll` is called with the device locked, and
// reports a failure through wf_device_fault.
#pragma once
#include "runtime/runtime.h"

typedef struct Device Device;

enum { WARP_THREADS = 32, MAX_BLOCK_THREADS = 1024, MAX_ARGUMENT_BYTES = 32764 };

typedef enum Direction { TO_DEVICE, TO_HOST } Direction;

// `count` runs of `bytes` bytes, `step` bytes apart on both sides.
typedef struct Rows {
    char *host, *device;
    int64_t bytes, count, step;
} Rows;

typedef struct Launch {
    WfKernel *kernel;
    const WfGeometry *geometry;
    const void *arguments;
    double *seconds; // unless null, the launch is waited for and timed
} Launch;

typedef enum Progress { PROGRESS_BUSY, PROGRESS_IDLE, PROGRESS_FAULTED } Progress;

typedef struct Backend {
    WfTarget target;
    // Returns the number of usable devices; if none, says why.
    int32_t (*discover)(char *reason, int64_t capacity);
    // Makes this the calling thread's device, starting it the first time.
    void (*bind)(Device *device);
    void (*describe)(Device *device, WfProperties *properties);

    // Aligned to 256 bytes; null if there is no room.
    char *(*allocate)(Device *device, int64_t bytes);
    void (*release)(Device *device, WfRange memory);
    // Zeroed host memory that kernels can reach at `device_address`. It is never freed.
    char *(*allocate_pinned)(Device *device, int64_t bytes, char **device_address);
    // Marks memory whose contents nothing should rely on. May be null.
    void (*poison)(WfRange memory);

    // On return, the host's side is complete.
    void (*transfer)(Device *device, Direction direction, const Rows *rows);
    void (*copy)(Device *device, void *to, const void *from, int64_t bytes);
    void (*clear)(Device *device, WfRange memory);

    int64_t (*resident_blocks)(Device *device, WfKernel *kernel, int32_t threads);
    void (*launch)(Device *device, const Launch *launch);
    void (*wait)(Device *device);
    Progress (*poll)(Device *device);
} Backend;

extern const Backend wf_cuda_backend, wf_emulator_backend;
