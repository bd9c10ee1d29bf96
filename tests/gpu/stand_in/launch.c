/* Launches: checked as the driver's manual says, and run by the module's emulator. */
#include "common/text.h"
#include "tests/gpu/stand_in/counting.h"
#include "tests/gpu/stand_in/state.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static uint64_t volume(const uint32_t extent[3]) { return (uint64_t)extent[0] * extent[1] * extent[2]; }

static bool visible(const Block *block, CUmodule module) {
    return block->data && (!block->module || block->module == module);
}

static bool lend_memory(CUmodule module, Fault *fault) {
    Device *emulator = module->emulator;
    for (size_t i = 0; i < state.blocks.count; i++) {
        const Block *block = &state.blocks.items[i];
        if (!visible(block, module)) continue;
        Allocation allocation = {block->buffer, block->bytes, ROLE_SCRATCH, "device memory"};
        if (!block->module && !emulator->operations->allocate(emulator, &allocation, fault)) return false;
        Address start = address_make(block->buffer, 0);
        if (!emulator->operations->write(emulator, start, block->data, block->bytes, false, fault)) return false;
    }
    return true;
}

static bool reclaim_memory(CUmodule module, Fault *fault) {
    Device *emulator = module->emulator;
    for (size_t i = 0; i < state.blocks.count; i++) {
        const Block *block = &state.blocks.items[i];
        if (!visible(block, module)) continue;
        Address start = address_make(block->buffer, 0);
        if (!emulator->operations->read(emulator, block->data, start, block->bytes, fault)) return false;
        if (!block->module) emulator->operations->release(emulator, block->buffer);
    }
    return true;
}

/* A rematch loads whet's tools, the oracle, the challenger and then its rival. */
static bool in_rematch(void) { return state.modules.count == 4; }

/* A kernel asks for a mishap by its name, whose ending may say when. */
static bool asks_for(const struct CUfunc_st *function, const char *mishap) {
    const char *when = strstr(function->kernel->name, mishap);
    if (!when) return false;
    when += strlen(mishap);
    bool is_rival = in_rematch() && state.modules.items[3] == function->module;
    if (string_starts_with(when, "_as_rival")) return is_rival;
    if (string_starts_with(when, "_beside_rival")) return in_rematch() && !is_rival;
    return !string_starts_with(when, "_once_worn") || stand_in_injects("worn");
}

static CUresult run_kernel(const Operation *operation, Activity *activity) {
    while (asks_for(operation->function, "stand_in_hang")) pause();
    if (asks_for(operation->function, "stand_in_crash")) raise(SIGKILL);
    if (asks_for(operation->function, "stand_in_fault")) return CUDA_ERROR_ILLEGAL_ADDRESS;
    CUmodule module = operation->function->module;
    Device *emulator = module->emulator;
    activity->kind = ACTIVITY_KERNEL;
    activity->end = activity->start + counting_rate_kernel_ns(emulator, &operation->launch);
    if (activity->end > activity->start) return CUDA_SUCCESS;
    Fault fault;
    if (!lend_memory(module, &fault) || !counting_launch(emulator, &operation->launch, &fault) ||
        !emulator->operations->synchronize(emulator, &fault) || !reclaim_memory(module, &fault)) {
        if (fault.kind == FAULT_OUT_OF_BOUNDS) return CUDA_ERROR_ILLEGAL_ADDRESS;
        fprintf(stderr, "stand-in driver: %s\n", fault.message);
        return CUDA_ERROR_LAUNCH_FAILED;
    }
    uint64_t time =
        volume(operation->launch.grid) * STAND_IN_BLOCK_NS * (stand_in_injects("slow") ? STAND_IN_SLOWNESS : 1);
    if (state.l2_cold) time += STAND_IN_COLD_NS;
    if (asks_for(operation->function, "stand_in_lucky") && !in_rematch()) time /= 2;
    activity->end = activity->start + time + (stand_in_injects("noisy") ? random_below(&state.noise, time / 10) : 0);
    state.l2_cold = false;
    return CUDA_SUCCESS;
}

static void pack_parameters(Launch *launch, void **parameters) {
    const PtxFunction *kernel = launch->kernel;
    launch->parameter_bytes = ptx_parameter_offset(kernel, kernel->parameter_count);
    uint8_t *bytes = arena_new(&state.parameters, launch->parameter_bytes, 1);
    for (size_t i = 0; i < kernel->parameter_count; i++)
        memcpy(bytes + ptx_parameter_offset(kernel, i), parameters[i], kernel->slots[kernel->result_count + i].bytes);
    blocks_translate(bytes, launch->parameter_bytes);
    launch->parameters = bytes;
}

static void take_attribute(const CUlaunchAttribute *attribute, Launch *launch) {
    if (attribute->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
        launch->cooperative = attribute->value.cooperative;
    else if (attribute->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
        memcpy(launch->cluster, &attribute->value.clusterDim, sizeof launch->cluster);
    else
        stand_in_misuse("launch attribute %d", (int)attribute->id);
}

static bool settle_cluster(CUfunction function, Launch *launch) {
    const uint32_t *required = function->kernel->required_cluster;
    if (!launch->cluster[0]) memcpy(launch->cluster, required, sizeof launch->cluster);
    if (!launch->cluster[0]) return !function->kernel->explicit_cluster;
    for (size_t axis = 0; axis < 3; axis++)
        if (!launch->cluster[axis] || launch->grid[axis] % launch->cluster[axis] ||
            (required[axis] && required[axis] != launch->cluster[axis]))
            return false;
    launch->resident_blocks -= launch->resident_blocks % (uint32_t)volume(launch->cluster);
    return volume(launch->cluster) <= (function->large_clusters ? 16 : 8);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **parameters, void **extra) {
    ENTER();
    if (asks_for(function, "stand_in_exhaust")) return CUDA_ERROR_OUT_OF_MEMORY; /* as for a kernel's local memory */
    if (extra) stand_in_misuse("the stand-in takes parameters only as an array of pointers");
    Launch launch = {.kernel = function->kernel,
                     .grid = {config->gridDimX, config->gridDimY, config->gridDimZ},
                     .block = {config->blockDimX, config->blockDimY, config->blockDimZ},
                     .dynamic_shared = config->sharedMemBytes};
    for (size_t i = 0; i < config->numAttrs; i++) take_attribute(&config->attrs[i], &launch);
    uint64_t threads = volume(launch.block), blocks = volume(launch.grid);
    if (!threads || threads > 1024 || !blocks || launch.dynamic_shared > function->dynamic_shared_limit)
        return CUDA_ERROR_INVALID_VALUE;
    if (launch.kernel->max_threads && threads > launch.kernel->max_threads) return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    launch.resident_blocks = CARD_SMS * (uint32_t)(CARD_THREADS_PER_SM / threads);
    if (!settle_cluster(function, &launch)) return CUDA_ERROR_INVALID_CLUSTER_SIZE;
    if (launch.cooperative && blocks > launch.resident_blocks) return CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
    pack_parameters(&launch, parameters);
    return stream_enqueue(config->hStream, (Operation){.run = run_kernel, .function = function, .launch = launch});
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    ENTER();
    if (attribute == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) {
        function->large_clusters = value;
        return CUDA_SUCCESS;
    }
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) stand_in_misuse("attribute %d", (int)attribute);
    if (value < 0 || value > CARD_SHARED_OPTIN) return CUDA_ERROR_INVALID_VALUE;
    function->dynamic_shared_limit = (uint32_t)value;
    return CUDA_SUCCESS;
}
