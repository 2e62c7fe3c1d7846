// runtime/report.h: what NV_ACC_NOTIFY prints as things happen, and NV_ACC_TIME at exit. A transfer's site may be null.
#pragma once
#include "runtime/backend.h"

void wf_notify_launch(const WfSite *site, int32_t device, const WfCall *call, const WfKernel *kernel,
                      const WfGeometry *geometry);
void wf_notify_transfer(const WfSite *site, int32_t device, Direction direction, const char *name, int64_t bytes);

void wf_time_launch(const WfSite *site, const WfKernel *kernel, const WfGeometry *geometry, double seconds);
void wf_time_transfer(const WfSite *site, Direction direction, int64_t bytes, double seconds);
