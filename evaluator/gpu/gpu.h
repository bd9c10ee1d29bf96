/* A real GPU, through the driver API and CUPTI. Both are opened at run time, so whet starts where neither exists. */
#pragma once

#include "evaluator/compile/binary.h"
#include "evaluator/plan/plan.h"

typedef struct Gpu Gpu;

typedef enum { GPU_ABSENT, GPU_UNUSABLE, GPU_READY } GpuStatus;

/* Describes the GPU that gpu_open would open. It asks from a child process, so the caller may still fork workers that
 * use the GPU. Unless it gives GPU_READY, the error says why, and how to mend that.
 * Call it before gpu_open and before compiling: NVRTC starts the driver too, which the child could then not use. */
GpuStatus gpu_probe(Hardware *hardware, Error *error);

/* Whether CUPTI loads, which needs no GPU. Gives its API version. */
bool gpu_probe_cupti(unsigned *version, Error *error);

/* The first visible GPU. The error says why there is none, and how to mend that. Open one at a time, and use it from
 * the thread that opened it. CUDA does not survive a fork: no later child of this process can use a GPU. */
Gpu *gpu_open(Error *error);
void gpu_close(Gpu *gpu);

const Hardware *gpu_hardware(const Gpu *gpu);

/* Loads an assembled binary. The GPU and the binary must outlive the device. */
Device *gpu_device_open(Gpu *gpu, const Binary *binary, Fault *fault);

/* Flushes L2, then replays a plan whose allocations are made, on a device from gpu_device_open. Gives the time from
 * the start of its first kernel, copy or memset to the end of its last, by CUPTI's activity records.
 * A replay releases what the plan frees, so call plan_allocate before each one. */
bool gpu_time_plan(Device *device, const Plan *plan, double *microseconds, Fault *fault);
