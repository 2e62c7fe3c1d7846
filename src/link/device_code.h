// link/device_code.h: from plans to the objects that hold their launchers, their CPU kernels and their GPU images.
#pragma once
#include "link/nvrtc.h"
#include "link/report.h"

// The values of `wf_link_target`, which the runtime reads.
typedef enum LinkTarget { LINK_GPU, LINK_EMULATOR, LINK_CPU } LinkTarget;

typedef VEC(Plan *) PlanVec;

typedef struct DeviceCode {
    Toolchain *tools;
    const Settings *settings;
    LinkTarget target;
    const Nvrtc *nvrtc;
    ArchitectureVec architectures; // may be empty. Only LINK_GPU keeps the images; others just measure them
    const char *keep_stem;         // what the names of kept files start with
    // The results.
    StringVec objects;
    CompiledKernelVec kernels;
} DeviceCode;

// Returns false after reporting errors.
bool device_code_build(DeviceCode *code, PlanVec plans);
