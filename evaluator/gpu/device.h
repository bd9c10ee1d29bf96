/* A candidate on a GPU, as device.c, relocate.c and launch.c share it. */
#pragma once

#include "evaluator/gpu/context.h"

typedef struct {
    CUdeviceptr pointer; /* 0 if the buffer does not exist */
    bool owned;          /* from cuMemAlloc, and not part of the module */
} Buffer;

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
    LIST(CUdeviceptr) released;
    Arena in_flight; /* relocated bytes, which the driver may read until the stream is empty */
    Buffer buffers[ADDRESS_BUFFERS];
} GpuDevice;

/* A word that names no live buffer is kept: it is either data, or a dangling pointer on which the GPU will fault. */
CUdeviceptr relocate_word(const GpuDevice *device, uint64_t word);

/* A copy of `data`, with the words at `first`, `first` + 8 and so on relocated, and the tensor maps that start at those
 * encoded by the driver. It lasts until the stream is empty. NULL on failure. */
uint8_t *relocate_bytes(GpuDevice *device, const void *data, size_t bytes, size_t first, Fault *fault);

bool gpu_launch(GpuDevice *device, const Launch *launch, Fault *fault);
