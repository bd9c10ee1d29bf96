/* Occupancy by NVIDIA's own calculator, which is a header of the toolkit and needs no GPU. */
#include "evaluator/hardware/hardware.h"

#include <cuda_occupancy.h>

static cudaOccDeviceProp device_properties(const Hardware *hardware) {
    return (cudaOccDeviceProp){
        .computeMajor = hardware->major,
        .computeMinor = hardware->minor,
        .maxThreadsPerBlock = HARDWARE_MAX_BLOCK_THREADS,
        .maxThreadsPerMultiprocessor = hardware->max_threads_per_sm,
        .regsPerBlock = HARDWARE_REGISTERS_PER_SM,
        .regsPerMultiprocessor = HARDWARE_REGISTERS_PER_SM,
        .warpSize = 32,
        .sharedMemPerBlock = HARDWARE_DEFAULT_SHARED_BYTES,
        .sharedMemPerMultiprocessor = (size_t)hardware->shared_per_sm,
        .numSms = hardware->sms,
        .sharedMemPerBlockOptin = (size_t)hardware->shared_per_block_optin,
        /* The driver's share is all that keeps one block from having a whole SM's. */
        .reservedSharedMemPerBlock = (size_t)(hardware->shared_per_sm - hardware->shared_per_block_optin),
    };
}

/* The calculator works in int, so it must not see sizes that would overflow. */
static bool within_block_limits(const Hardware *hardware, const BlockNeeds *needs) {
    size_t shared = (size_t)hardware->shared_per_block_optin;
    return needs->threads > 0 && needs->threads <= HARDWARE_MAX_BLOCK_THREADS && needs->static_shared <= shared &&
           needs->dynamic_shared <= shared;
}

int hardware_blocks_per_sm(const Hardware *hardware, const BlockNeeds *needs) {
    if (!within_block_limits(hardware, needs)) return 0;
    cudaOccDeviceProp properties = device_properties(hardware);
    cudaOccFuncAttributes kernel = {
        .maxThreadsPerBlock = HARDWARE_MAX_BLOCK_THREADS,
        .numRegs = needs->registers,
        .sharedSizeBytes = needs->static_shared,
        .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
        .maxDynamicSharedSizeBytes = needs->dynamic_shared,
        .numBlockBarriers = 1,
    };
    cudaOccDeviceState state = {.cacheConfig = CACHE_PREFER_NONE, .carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
    cudaOccResult result = {0};
    cudaOccError status = cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &kernel, &state, needs->threads,
                                                                  needs->dynamic_shared);
    return status == CUDA_OCC_SUCCESS ? result.activeBlocksPerMultiprocessor : 0;
}
