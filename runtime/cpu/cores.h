// runtime/cpu/cores.h: runs a kernel's tasks on the host's cores.
#pragma once
#include <stdint.h>

typedef void CpuKernel(const void *arguments, int64_t task, int64_t tasks);

// Those that the process may use, and those that its regions are to use.
int64_t wf_allowed_core_count(void);
int64_t wf_core_count(void);

// Returns when all tasks have run. While another host thread has the cores, the caller runs its tasks by itself.
void wf_cores_run(CpuKernel *kernel, const void *arguments, int64_t tasks);
// The same for the parts of a transfer, on a few of the cores that the process may use. OMP_NUM_THREADS, which most MPI
// jobs set to 1, is no bound on these.
void wf_cores_copy(CpuKernel *copy, const void *arguments, int64_t tasks);
