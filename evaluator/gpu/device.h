/* A candidate on a GPU, as device.c, guards.c, relocate.c and launch.c share it. */
#pragma once

#include "evaluator/gpu/context.h"

/* Memory from cuMemAlloc: a buffer, with a band of poison on each side. */
typedef struct {
    CUdeviceptr base, pointer;
    Allocation allocation;
    bool released; /* and freed once the stream is empty */
} Guarded;

typedef struct {
    CUfunction function;
    uint32_t dynamic_shared; /* the most that the driver has been asked to allow */
    bool large_clusters;     /* whether it has been asked to allow those */
} Kernel;

typedef struct {
    Device base;
    Gpu *gpu;
    const Driver *driver;
    const PtxModule *module;
    CUmodule image;
    Kernel *kernels; /* one for each of the module's functions */
    LIST(Guarded) owned;
    timer_t watchdog;
    double limit_seconds;                  /* 0 if there is no watchdog */
    bool launched;                         /* since the bands were last checked */
    Arena in_flight;                       /* relocated bytes, which the driver may read until the stream is empty */
    CUdeviceptr pointers[ADDRESS_BUFFERS]; /* 0 for a buffer that does not exist */
} GpuDevice;

/* Allocates and poisons. No two allocations in a row have the same place in a page. */
CUresult guarded_allocate(Gpu *gpu, const Allocation *allocation, Guarded *guarded);
/* Waits for the stream. A band that has changed is FAULT_OUT_OF_BOUNDS. */
bool guarded_check(Gpu *gpu, const Guarded *guarded, Fault *fault);

/* A word that names no live buffer is kept: it is either data, or a dangling pointer on which the GPU will fault. */
CUdeviceptr relocate_word(const GpuDevice *device, uint64_t word);

/* A copy of `data`, with the words at `first`, `first` + 8 and so on relocated, and the tensor maps that start at those
 * encoded by the driver. It lasts until the stream is empty. NULL on failure. */
uint8_t *relocate_bytes(GpuDevice *device, const void *data, size_t bytes, size_t first, Fault *fault);

bool gpu_launch(GpuDevice *device, const Launch *launch, Fault *fault);
