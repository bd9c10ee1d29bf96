/* A GPU faults only far outside an allocation, so each buffer lies between bands that a stray write would change. They
 * hold NaNs, so a stray read shows in the values. */
#include "evaluator/gpu/device.h"

#include <inttypes.h>

/* A prime number of steps goes by between one allocation's shift and the next. */
enum { BAND_BYTES = 16 << 10, SHIFT_BYTES = 512, SHIFTS = 64, SHIFT_STEP = 23 };

CUresult guarded_allocate(Gpu *gpu, const Allocation *allocation, Guarded *guarded) {
    size_t lead = BAND_BYTES + (size_t)(gpu->allocations++ * SHIFT_STEP % SHIFTS) * SHIFT_BYTES;
    size_t bytes = lead + allocation->bytes + BAND_BYTES;
    *guarded = (Guarded){.allocation = *allocation};
    CUresult result = gpu->driver.cuMemAlloc(&guarded->base, bytes);
    if (result != CUDA_SUCCESS) return result;
    guarded->pointer = guarded->base + lead;
    return gpu->driver.cuMemsetD8Async(guarded->base, DEVICE_POISON, bytes, gpu->stream);
}

bool guarded_check(Gpu *gpu, const Guarded *guarded, Fault *fault) {
    const Allocation *allocation = &guarded->allocation;
    const int64_t starts[] = {(int64_t)allocation->bytes, -BAND_BYTES};
    uint8_t bands[2][BAND_BYTES];
    CUresult result = CUDA_SUCCESS;
    for (size_t i = 0; i < 2 && result == CUDA_SUCCESS; i++)
        result =
            gpu->driver.cuMemcpyDtoHAsync(bands[i], guarded->pointer + (uint64_t)starts[i], BAND_BYTES, gpu->stream);
    CUresult waited = gpu_wait(gpu);
    if (!driver_judge(&gpu->driver, result == CUDA_SUCCESS ? waited : result, "read a guard band", fault)) return false;
    for (size_t i = 0; i < 2; i++)
        for (int64_t byte = 0; byte < BAND_BYTES; byte++)
            if (bands[i][byte] != DEVICE_POISON)
                return fault_set(fault, FAULT_OUT_OF_BOUNDS, 0,
                                 "on the GPU, a kernel wrote at byte %" PRId64 " of %s, which has %" PRIu64,
                                 starts[i] + byte, allocation->name, allocation->bytes);
    return true;
}
