/* A real GPU, through the driver API and CUPTI. Both are opened at run time, so whet starts where neither exists. */
#pragma once

#include "evaluator/compile/binary.h"
#include "evaluator/plan/plan.h"

typedef struct Gpu Gpu;

/* The first visible GPU. The error says why there is none, and how to mend that. */
Gpu *gpu_open(Error *error);
void gpu_close(Gpu *gpu);

const Hardware *gpu_hardware(const Gpu *gpu);

/* Loads an assembled binary. The GPU and the binary must outlive the device. */
Device *gpu_device_open(Gpu *gpu, const Binary *binary, Fault *fault);

/* Flushes L2, then replays a plan whose allocations are made, on a device from gpu_device_open. Gives the time from
 * the start of its first kernel, copy or memset to the end of its last, by CUPTI's activity records. */
bool gpu_time_plan(Device *device, const Plan *plan, double *microseconds, Fault *fault);
