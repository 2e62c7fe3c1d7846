// link/nvrtc.h: NVIDIA's compiler for device code, loaded on demand.
#pragma once
#include "link/settings.h"
#include "link/toolchain.h"

typedef struct Nvrtc Nvrtc;

// NULL if neither version 12 nor 13 is installed.
Nvrtc *nvrtc_load(Toolchain *tools);
int nvrtc_version(const Nvrtc *nvrtc);
// Those that it can compile for, in rising order.
ArchitectureVec nvrtc_architectures(const Nvrtc *nvrtc);

typedef struct NvrtcJob {
    const Nvrtc *nvrtc;
    const Settings *settings;
    const char *name, *text;
    int architecture;
    const char *cubin, *ptx, *log; // the files to write
} NvrtcJob;

// For process_fork: `job` is an NvrtcJob. On failure it shows NVRTC's messages.
bool nvrtc_compile(void *job);
