// runtime/cpu/cores.h: runs a kernel's tasks on the host's cores.
#pragma once
#include <stdint.h>

typedef void CpuKernel(const void *arguments, int64_t task, int64_t tasks);

int64_t wf_core_count(void);
// Returns when all tasks have run. While another host thread has the cores, the caller runs its tasks by itself.
void wf_cores_run(CpuKernel *kernel, const void *arguments, int64_t tasks);
