/* What the target GPU allows. A launch that it would refuse is a flaw, since nothing would run. */
#include "evaluator/plan/recorder.h"

#include <cuda.h>
#include <driver_types.h>
#include <inttypes.h>

static const Resources *resources_of(const Launcher *launcher, const PtxFunction *kernel) {
    return &launcher->binary->resources[launcher_index(launcher, kernel)];
}

int limits_blocks_per_sm(const Launcher *launcher, const PtxFunction *kernel, uint64_t threads,
                         uint64_t dynamic_shared) {
    const Resources *resources = resources_of(launcher, kernel);
    if (!threads || threads > HARDWARE_MAX_BLOCK_THREADS ||
        dynamic_shared > limits_max_dynamic_shared(launcher, kernel))
        return 0;
    BlockNeeds needs = {(int)threads, resources->registers, (size_t)resources->shared_bytes, dynamic_shared};
    return hardware_blocks_per_sm(launcher->hardware, &needs);
}

uint32_t limits_max_threads(const Launcher *launcher, const PtxFunction *kernel) {
    uint32_t threads = kernel->max_threads ? kernel->max_threads : HARDWARE_MAX_BLOCK_THREADS;
    while (threads && !limits_blocks_per_sm(launcher, kernel, threads, 0)) threads = (threads - 1) / LANES * LANES;
    return threads;
}

uint32_t limits_max_dynamic_shared(const Launcher *launcher, const PtxFunction *kernel) {
    uint32_t allowance = launcher->settings[launcher_index(launcher, kernel)].shared_allowance;
    int left = HARDWARE_DEFAULT_SHARED_BYTES - resources_of(launcher, kernel)->shared_bytes;
    return allowance ? allowance - 1 : left > 0 ? (uint32_t)left : 0;
}

static bool check_shape(const Launcher *launcher, const Launch *launch, const char *name) {
    const uint32_t *grid = launch->grid, *block = launch->block, *required = launch->kernel->required_threads;
    if (!launch_blocks(launch) || grid[0] > INT32_MAX || grid[1] > HARDWARE_MAX_GRID_YZ ||
        grid[2] > HARDWARE_MAX_GRID_YZ)
        return launcher_refuse(
            launcher, FAULT_BAD_LAUNCH,
            "`%s` is launched with a grid of (%u,%u,%u); each must be at least 1, and y and z at most %d", name,
            grid[0], grid[1], grid[2], HARDWARE_MAX_GRID_YZ);
    double threads = (double)block[0] * block[1] * block[2];
    if (threads < 1 || threads > HARDWARE_MAX_BLOCK_THREADS || block[2] > HARDWARE_MAX_BLOCK_Z)
        return launcher_refuse(
            launcher, FAULT_BAD_LAUNCH,
            "`%s` is launched with blocks of (%u,%u,%u); a block has 1 to %d threads, and z at most %d", name, block[0],
            block[1], block[2], HARDWARE_MAX_BLOCK_THREADS, HARDWARE_MAX_BLOCK_Z);
    if (launch->kernel->max_threads && threads > launch->kernel->max_threads)
        return launcher_refuse(launcher, FAULT_BAD_LAUNCH,
                               "`%s` is launched with %.0f threads, over its __launch_bounds__ of %u", name, threads,
                               launch->kernel->max_threads);
    if (required[0] && (required[0] != block[0] || required[1] != block[1] || required[2] != block[2]))
        return launcher_refuse(launcher, FAULT_BAD_LAUNCH, "`%s` must be launched with blocks of (%u,%u,%u)", name,
                               required[0], required[1], required[2]);
    return true;
}

static bool check_whole_clusters(const Launcher *launcher, const Launch *launch, const char *name) {
    const uint32_t *grid = launch->grid, *cluster = launch->cluster;
    if (!cluster[0] || !(grid[0] % cluster[0] || grid[1] % cluster[1] || grid[2] % cluster[2])) return true;
    return launcher_refuse(
        launcher, FAULT_BAD_LAUNCH,
        "`%s` is launched with a grid of (%u,%u,%u), which its clusters of (%u,%u,%u) do not divide; "
        "round the grid up",
        name, grid[0], grid[1], grid[2], cluster[0], cluster[1], cluster[2]);
}

bool limits_check(const Launcher *launcher, Launch *launch) {
    const Hardware *hardware = launcher->hardware;
    const Resources *resources = resources_of(launcher, launch->kernel);
    char name[96];
    ptx_plain_name(launch->kernel->name, name, sizeof name);
    const uint32_t *required = launch->kernel->required_cluster;
    if (launch->kernel->counts_clusters && required[0] * required[1] * required[2] > 1)
        return launcher_refuse(launcher, FAULT_UNSUPPORTED,
                               "whet cannot launch `%s`, whose __block_size__ names a cluster; use __cluster_dims__",
                               name);
    if (!check_shape(launcher, launch, name) || !clusters_settle(launcher, launch) ||
        !check_whole_clusters(launcher, launch, name))
        return false;
    uint32_t allowed = limits_max_dynamic_shared(launcher, launch->kernel);
    if (launch->dynamic_shared > allowed)
        return launcher_refuse(
            launcher, FAULT_BAD_LAUNCH,
            "`%s` is launched with %u bytes of dynamic shared memory, and may have %u; on the %s, "
            "cudaFuncSetAttribute(%s, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes) allows up to %d",
            name, launch->dynamic_shared, allowed, hardware->name, name,
            hardware->shared_per_block_optin - resources->shared_bytes);
    int per_sm = limits_blocks_per_sm(launcher, launch->kernel, launch_threads(launch), launch->dynamic_shared);
    if (!per_sm)
        return launcher_refuse(
            launcher, FAULT_BAD_LAUNCH,
            "`%s` needs %d registers for each of %u threads, and an SM has %d; use fewer threads, or "
            "__launch_bounds__(%u)",
            name, resources->registers, launch_threads(launch), HARDWARE_REGISTERS_PER_SM, launch_threads(launch));
    uint32_t cluster = launch_cluster_size(launch);
    launch->resident_blocks =
        launch->cluster[0] ? cluster * clusters_resident(hardware, launch, per_sm) : (uint32_t)(per_sm * hardware->sms);
    launch->registers = resources->trades_registers ? (uint32_t)resources->registers : 0;
    if (!launch->resident_blocks)
        return launcher_refuse(launcher, FAULT_BAD_LAUNCH, "a cluster of %u blocks of `%s` does not fit on the %s",
                               cluster, name, hardware->name);
    if (launch->cooperative && launch_blocks(launch) > launch->resident_blocks)
        return launcher_refuse(launcher, FAULT_BAD_LAUNCH,
                               "the cooperative launch of `%s` has %" PRIu64
                               " blocks, and the %s holds only %u at once",
                               name, launch_blocks(launch), hardware->name, launch->resident_blocks);
    return true;
}

bool limits_device_attribute(const Hardware *hardware, int attribute, int64_t *value) {
    const struct {
        int attribute;
        int64_t value;
    } attributes[] = {
        {cudaDevAttrComputeCapabilityMajor, hardware->major},
        {cudaDevAttrComputeCapabilityMinor, hardware->minor},
        {cudaDevAttrMultiProcessorCount, hardware->sms},
        {cudaDevAttrClockRate, (int64_t)(hardware->clock_mhz * 1000)},
        {cudaDevAttrWarpSize, LANES},
        {cudaDevAttrMaxThreadsPerBlock, HARDWARE_MAX_BLOCK_THREADS},
        {cudaDevAttrMaxBlockDimX, HARDWARE_MAX_BLOCK_THREADS},
        {cudaDevAttrMaxBlockDimY, HARDWARE_MAX_BLOCK_THREADS},
        {cudaDevAttrMaxBlockDimZ, HARDWARE_MAX_BLOCK_Z},
        {cudaDevAttrMaxGridDimX, INT32_MAX},
        {cudaDevAttrMaxGridDimY, HARDWARE_MAX_GRID_YZ},
        {cudaDevAttrMaxGridDimZ, HARDWARE_MAX_GRID_YZ},
        {cudaDevAttrMaxThreadsPerMultiProcessor, hardware->max_threads_per_sm},
        {cudaDevAttrMaxBlocksPerMultiprocessor, hardware->max_blocks_per_sm},
        {cudaDevAttrMaxSharedMemoryPerBlock, HARDWARE_DEFAULT_SHARED_BYTES},
        {cudaDevAttrMaxSharedMemoryPerBlockOptin, hardware->shared_per_block_optin},
        {cudaDevAttrMaxSharedMemoryPerMultiprocessor, hardware->shared_per_sm},
        {cudaDevAttrMaxRegistersPerBlock, HARDWARE_REGISTERS_PER_SM},
        {cudaDevAttrMaxRegistersPerMultiprocessor, HARDWARE_REGISTERS_PER_SM},
        {cudaDevAttrTotalConstantMemory, 65536},
        {cudaDevAttrL2CacheSize, (int64_t)hardware->l2_bytes},
        {cudaDevAttrReservedSharedMemoryPerBlock, hardware->major >= 8 ? 1024 : 0},
        {cudaDevAttrMaxPersistingL2CacheSize, 0}, /* since the hints that would use it are ignored */
        {cudaDevAttrMaxAccessPolicyWindowSize, 0},
        {cudaDevAttrMaxPitch, INT32_MAX},
        {cudaDevAttrCooperativeLaunch, 1},
        {cudaDevAttrConcurrentKernels, 1},
        {cudaDevAttrUnifiedAddressing, 1},
        {cudaDevAttrMemoryPoolsSupported, 1},
        {cudaDevAttrClusterLaunch, hardware->major >= 9},
        {CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED, hardware->major >= 9},
    };
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        if (attributes[i].attribute != attribute) continue;
        *value = attributes[i].value;
        return true;
    }
    return false;
}
