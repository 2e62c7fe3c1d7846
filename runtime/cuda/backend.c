// A GPU's start, its memory and its queue. It uses plain allocations only, never managed memory.
#include "runtime/cuda/gpu.h"

#include <stdio.h>
#include <string.h>

// The oldest architecture that the program has code for.
extern const int wf_link_architecture __attribute__((weak));

enum { MAX_GPUS = 64 };

static int handles[MAX_GPUS]; // of the usable ones

static int attribute(int handle, int which)
{
    int value = 0;
    return wf_cuda.device_attribute(&value, which, handle) == CUDA_OK ? value : 0;
}

static int architecture(int handle)
{
    return 10 * attribute(handle, CUDA_CAPABILITY_MAJOR) + attribute(handle, CUDA_CAPABILITY_MINOR);
}

static int32_t discover(char *reason, int64_t capacity)
{
    const char *problem = wf_cuda_load();
    int count = 0, usable = 0, oldest = &wf_link_architecture ? wf_link_architecture : 0;
    snprintf(reason, capacity, "%s", problem ? problem : "no CUDA device");
    if (problem || wf_cuda.device_count(&count) != CUDA_OK)
        return 0;
    for (int ordinal = 0; ordinal < count && usable < MAX_GPUS; ordinal++) {
        int handle;
        if (wf_cuda.device(&handle, ordinal) != CUDA_OK)
            continue;
        if (architecture(handle) >= oldest)
            handles[usable++] = handle;
        else
            snprintf(reason, capacity, "the GPU is cc%d, but the program was built for cc%d", architecture(handle),
                     oldest);
    }
    return usable;
}

static Gpu *start(const Device *device)
{
    Gpu *gpu = wf_host_allocate(sizeof *gpu);
    gpu->handle = handles[device->number];
    gpu->architecture = architecture(gpu->handle);
    gpu->multiprocessor_count = attribute(gpu->handle, CUDA_MULTIPROCESSOR_COUNT);
    gpu->resident_threads = gpu->multiprocessor_count * attribute(gpu->handle, CUDA_THREADS_PER_MULTIPROCESSOR);
    cuda_check(device, wf_cuda.retain_context(&gpu->context, gpu->handle));
    return gpu;
}

static void bind(Device *device)
{
    if (!device->backend_state)
        device->backend_state = start(device);
    cuda_check(device, wf_cuda.set_context(((Gpu *)device->backend_state)->context));
}

static void describe(Device *device, WfProperties *properties)
{
    const Gpu *gpu = device->backend_state;
    size_t free_bytes, total_bytes;
    int version;
    cuda_check(device, wf_cuda.memory_sizes(&free_bytes, &total_bytes));
    cuda_check(device, wf_cuda.version(&version));
    *properties = (WfProperties){.vendor = "NVIDIA", .memory_bytes = total_bytes, .free_bytes = free_bytes};
    cuda_check(device, wf_cuda.device_name(properties->name, sizeof properties->name, gpu->handle));
    snprintf(properties->driver, sizeof properties->driver, "CUDA %d.%d", version / 1000, version % 1000 / 10);
}

static char *allocate(Device *device, int64_t bytes)
{
    CudaAddress address;
    CudaResult result = wf_cuda.allocate(&address, bytes);
    if (result == CUDA_OUT_OF_MEMORY)
        return NULL;
    cuda_check(device, result);
    return (char *)address;
}

static void release(Device *device, WfRange memory)
{
    cuda_check(device, wf_cuda.free((CudaAddress)memory.begin));
}

static char *allocate_pinned(Device *device, int64_t bytes, char **device_address)
{
    void *host;
    CudaAddress address;
    CudaResult result = wf_cuda.allocate_pinned(&host, bytes, CUDA_PINNED_DEVICE_MAPPED);
    if (result == CUDA_OUT_OF_MEMORY)
        wf_fail(device->site, "out of host memory: cannot pin %s", wf_size_text(bytes).text);
    cuda_check(device, result);
    cuda_check(device, wf_cuda.pinned_address(&address, host, 0));
    *device_address = (char *)address;
    return memset(host, 0, bytes);
}

// The driver takes a small upload from pageable memory at once, without waiting for the queue. Staging it makes sure
// that it is pageable: memory that the user pinned would be read later.
static void upload(const Device *device, CudaAddress to, const char *from, int64_t bytes)
{
    Gpu *gpu = device->backend_state;
    if (bytes <= (int64_t)sizeof gpu->staging)
        cuda_check(device, wf_cuda.queue_upload(to, memcpy(gpu->staging, from, bytes), bytes, CUDA_STREAM));
    else
        cuda_check(device, wf_cuda.upload(to, from, bytes));
}

static void transfer(Device *device, Direction direction, const Rows *rows)
{
    // The driver limits a pitch to 31 bits.
    if (rows->count > 1 && rows->step <= INT32_MAX) {
        CudaCopySide host = {.memory_type = CUDA_HOST_MEMORY, .host = rows->host, .pitch = rows->step};
        CudaCopySide gpu = {
            .memory_type = CUDA_DEVICE_MEMORY, .device = (CudaAddress)rows->device, .pitch = rows->step};
        bool is_upload = direction == TO_DEVICE;
        CudaCopy2D copy = {is_upload ? host : gpu, is_upload ? gpu : host, rows->bytes, rows->count};
        cuda_check(device, wf_cuda.copy_rows(&copy));
        return;
    }
    for (int64_t row = 0; row < rows->count; row++) {
        char *host = rows->host + row * rows->step;
        CudaAddress address = (CudaAddress)(rows->device + row * rows->step);
        if (direction == TO_DEVICE)
            upload(device, address, host, rows->bytes);
        else
            cuda_check(device, wf_cuda.download(host, address, rows->bytes));
    }
}

static void copy(Device *device, void *to, const void *from, int64_t bytes)
{
    cuda_check(device, wf_cuda.queue_copy((CudaAddress)to, (CudaAddress)from, bytes, CUDA_STREAM));
}

static void clear(Device *device, WfRange memory)
{
    cuda_check(device, wf_cuda.queue_fill((CudaAddress)memory.begin, 0, range_bytes(memory), CUDA_STREAM));
}

static void wait(Device *device)
{
    cuda_check(device, wf_cuda.wait(CUDA_STREAM));
}

static Progress poll(Device *device)
{
    (void)device;
    CudaResult result = wf_cuda.poll(CUDA_STREAM);
    return result == CUDA_OK ? PROGRESS_IDLE : result == CUDA_NOT_READY ? PROGRESS_BUSY : PROGRESS_FAULTED;
}

const Backend wf_cuda_backend = {
    .target = WF_TARGET_GPU,
    .discover = discover,
    .bind = bind,
    .describe = describe,
    .allocate = allocate,
    .release = release,
    .allocate_pinned = allocate_pinned,
    .transfer = transfer,
    .copy = copy,
    .clear = clear,
    .resident_blocks = wf_cuda_resident_blocks,
    .launch = wf_cuda_launch,
    .wait = wait,
    .poll = poll,
};
