// print/print.h: a scheduled region as source text.
#pragma once
#include "print/printer.h"

// The GPU's kernels, for NVRTC or the emulator.
void print_device_code(const Schedule *schedule, Text *out);
// The CPU's kernels and the launcher. It names the module that holds the device code as WF_MODULE.
void print_host_code(const Schedule *schedule, Text *out);

// For the launcher's printer: the CPU's kernels, and the structure and the WfKernel of every kernel.
void print_kernels_for_host(const Schedule *schedule, Text *out);
// The WF_KERNEL_ flags of abi/launch.h that the kernel needs.
unsigned print_kernel_flags(const Schedule *schedule, const Launch *launch, const Kernel *kernel);
// Bytes as a C initialiser, which ends the declaration on the line before.
void print_bytes(Printer *printer, const void *data, int64_t bytes);
