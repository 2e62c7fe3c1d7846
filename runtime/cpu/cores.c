// Each core has a share of the tasks, so that it meets the same data in every launch, and then helps with the shares
// of others, so that nobody waits for a worker that is asleep or has lost its core.
#include "runtime/cpu/cores.h"

#include "runtime/settings.h"
#include "runtime/support.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_CORES = 1024, MAX_COPYING_CORES = 8 };
enum { CACHE_LINE = 64, WORKER_STACK_BYTES = 64 * MIB, SPINS_A_ROUND = 64 };

static const double spin_seconds = 200e-6; // an idle worker sleeps after this long

typedef struct Share {
    _Alignas(CACHE_LINE) _Atomic int64_t next;
    int64_t end;
} Share;

static struct {
    pthread_mutex_t lock;   // held by the host thread whose job is running
    int64_t allowed, count; // for the process, and for regions
    int64_t workers;        // that have been started
    CpuKernel *kernel;
    const void *arguments;
    int64_t tasks, share_count;
    _Alignas(CACHE_LINE) _Atomic uint32_t job; // odd while one is open
    _Alignas(CACHE_LINE) _Atomic int32_t working, sleeping;
} cores = {.lock = PTHREAD_MUTEX_INITIALIZER};

static Share shares[MAX_CORES];

// A container may be allowed less processor time than the cores that it sees.
static int64_t quota_in_cores(void)
{
    char line[64] = "";
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (!file)
        return MAX_CORES;
    char *rest = fgets(line, sizeof line, file);
    fclose(file);
    int64_t quota = rest ? strtoll(line, &rest, 10) : 0, period = rest ? strtoll(rest, NULL, 10) : 0;
    return quota > 0 && period > 0 ? (quota + period - 1) / period : MAX_CORES;
}

static void count_cores(void)
{
    cpu_set_t set;
    const int64_t seen = sched_getaffinity(0, sizeof set, &set) ? sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&set);
    cores.allowed = larger(1, smaller(smaller(seen, quota_in_cores()), MAX_CORES));
    cores.count = wf_settings()->core_count ? smaller(wf_settings()->core_count, MAX_CORES) : cores.allowed;
}

static void count_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, count_cores);
}

int64_t wf_allowed_core_count(void)
{
    count_once();
    return cores.allowed;
}

int64_t wf_core_count(void)
{
    count_once();
    return cores.count;
}

// Returns true now and then, having offered the core to other threads.
static bool spin(uint32_t *spins)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
    if (++*spins % SPINS_A_ROUND)
        return false;
    sched_yield();
    return true;
}

static void run_shares(int64_t core)
{
    for (int64_t turn = 0; turn < cores.share_count; turn++) {
        Share *share = &shares[(core + turn) % cores.share_count];
        for (int64_t task; share->next < share->end && (task = share->next++) < share->end;)
            cores.kernel(cores.arguments, task, cores.tasks);
    }
}

static uint32_t await_change(uint32_t seen)
{
    double deadline = wf_seconds() + spin_seconds;
    for (uint32_t spins = 0; cores.job == seen;) {
        if (spin(&spins) && wf_seconds() > deadline) {
            cores.sleeping++;
            syscall(SYS_futex, &cores.job, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
            cores.sleeping--;
        }
    }
    return cores.job;
}

static void *work(void *share)
{
    for (uint32_t job = 0;;) {
        job = await_change(job);
        if (job % 2 == 0)
            continue;
        // Once counted, a worker that still finds the job open keeps it from being replaced.
        cores.working++;
        if (cores.job == job && (Share *)share - shares < cores.share_count)
            run_shares((Share *)share - shares);
        cores.working--;
    }
    return NULL;
}

// A worker that cannot be started is not missed, since others take its share.
static void start_workers(int64_t count)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    while (cores.workers < count) {
        pthread_t thread;
        pthread_create(&thread, &attributes, work, &shares[++cores.workers]);
    }
    pthread_attr_destroy(&attributes);
}

static void run_tasks(CpuKernel *kernel, const void *arguments, int64_t tasks, int64_t most_threads)
{
    const int64_t share_count = smaller(tasks, most_threads);
    if (share_count <= 1 || pthread_mutex_trylock(&cores.lock) != 0) {
        for (int64_t task = 0; task < tasks; task++)
            kernel(arguments, task, tasks);
        return;
    }
    if (cores.workers < share_count - 1)
        start_workers(share_count - 1);
    cores.kernel = kernel;
    cores.arguments = arguments;
    cores.tasks = tasks;
    cores.share_count = share_count;
    for (int64_t core = 0; core < share_count; core++) {
        atomic_store_explicit(&shares[core].next, tasks * core / share_count, memory_order_relaxed);
        shares[core].end = tasks * (core + 1) / share_count;
    }
    cores.job++;
    if (cores.sleeping)
        syscall(SYS_futex, &cores.job, FUTEX_WAKE_PRIVATE, INT32_MAX, NULL, NULL, 0);
    run_shares(0);
    cores.job++;
    for (uint32_t spins = 0; cores.working;)
        spin(&spins);
    pthread_mutex_unlock(&cores.lock);
}

void wf_cores_run(CpuKernel *kernel, const void *arguments, int64_t tasks)
{
    run_tasks(kernel, arguments, tasks, wf_core_count());
}

void wf_cores_copy(CpuKernel *copy, const void *arguments, int64_t tasks)
{
    run_tasks(copy, arguments, tasks, smaller(wf_allowed_core_count(), MAX_COPYING_CORES));
}
