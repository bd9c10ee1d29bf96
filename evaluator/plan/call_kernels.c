/* Launches, and the attributes and occupancy of kernels. */
#include "evaluator/plan/calls.h"

#include <cuda.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The kernel that the first argument points to. */
static const PtxFunction *find_kernel(const Arguments *call) {
    const PtxModule *module = call->launcher->binary->module;
    uint64_t index = call->of[0] - address_make(BUFFER_CODE, 0);
    if (index < module->function_count && module->functions[index].is_kernel && module->functions[index].defined)
        return &module->functions[index];
    (void)REFUSE(FAULT_BAD_LAUNCH, "this needs a __global__ function that the candidate defines");
    return NULL;
}

static bool kernel_attribute(Arguments *call) {
    const PtxFunction *kernel = find_kernel(call);
    if (!kernel) return false;
    const Resources *resources = &call->launcher->binary->resources[launcher_index(call->launcher, kernel)];
    const int64_t values[] = {
        [CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = limits_max_threads(call->launcher, kernel),
        [CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = resources->shared_bytes,
        [CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = resources->stack_bytes,
        [CU_FUNC_ATTRIBUTE_NUM_REGS] = resources->registers,
        [CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = limits_max_dynamic_shared(call->launcher, kernel),
    };
    call->host->result = call->of[1] < COUNT_OF(values) ? (uint64_t)values[call->of[1]] : 0;
    return true;
}

static bool allow_shared(const Arguments *call, const PtxFunction *kernel, uint64_t bytes) {
    Launcher *launcher = call->launcher;
    size_t index = launcher_index(launcher, kernel);
    int most = launcher->hardware->shared_per_block_optin - launcher->binary->resources[index].shared_bytes;
    if (bytes > (uint64_t)most)
        return REFUSE(FAULT_BAD_LAUNCH,
                      "this asks for %" PRId64 " bytes of dynamic shared memory; the %s gives this kernel at most %d",
                      (int64_t)bytes, launcher->hardware->name, most);
    launcher->settings[index].shared_allowance = (uint32_t)bytes + 1;
    return true;
}

/* The other attributes are hints that change no result. */
static bool set_attribute(Arguments *call) {
    const PtxFunction *kernel = find_kernel(call);
    if (!kernel) return false;
    KernelSettings *settings = &call->launcher->settings[launcher_index(call->launcher, kernel)];
    uint64_t attribute = call->of[1], axis = attribute - CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH;
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) return allow_shared(call, kernel, call->of[2]);
    if (attribute == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) settings->large_clusters = call->of[2] != 0;
    if (axis >= COUNT_OF(settings->cluster)) return true;
    if (kernel->required_cluster[0] && kernel->required_cluster[axis] != call->of[2])
        return REFUSE(FAULT_BAD_LAUNCH, "this changes the size of a cluster, which __cluster_dims__ has fixed");
    settings->cluster[axis] = (uint32_t)call->of[2];
    return true;
}

static bool occupancy(Arguments *call) {
    const PtxFunction *kernel = find_kernel(call);
    if (kernel) call->host->result = (uint64_t)limits_blocks_per_sm(call->launcher, kernel, call->of[1], call->of[2]);
    return kernel != NULL;
}

static bool describe_launch(const Arguments *call, const void *grid, const void *block, uint64_t shared,
                            Launch *launch) {
    *launch =
        (Launch){.kernel = find_kernel(call), .dynamic_shared = shared < UINT32_MAX ? (uint32_t)shared : UINT32_MAX};
    if (!launch->kernel) return false;
    memcpy(launch->grid, grid, sizeof launch->grid);
    memcpy(launch->block, block, sizeof launch->block);
    launch->parameter_bytes = ptx_parameter_offset(launch->kernel, launch->kernel->parameter_count);
    return true;
}

static bool record_launch(const Arguments *call, Launch *launch) {
    return limits_check(call->launcher, launch) &&
           call_check_pointers(call, launch->parameters, launch->parameter_bytes) &&
           launcher_add_step(call->launcher, (Step){.kind = STEP_LAUNCH, .launch = *launch});
}

/* From a kernel, a pointer to its grid, block and cluster, and its dynamic shared memory. */
static bool read_launch(const Arguments *call, Launch *launch) {
    uint32_t shape[3][3];
    if (!call_read(call, shape, call->of[1], sizeof shape) ||
        !describe_launch(call, shape[0], shape[1], call->of[2], launch))
        return false;
    memcpy(launch->cluster, shape[2], sizeof launch->cluster);
    return true;
}

static bool active_clusters(Arguments *call) {
    Launch launch;
    if (!read_launch(call, &launch) || !clusters_settle(call->launcher, &launch)) return false;
    if (!launch.cluster[0]) return REFUSE(FAULT_BAD_LAUNCH, "this query needs the size of a cluster");
    double threads = (double)launch.block[0] * launch.block[1] * launch.block[2];
    int per_sm = limits_blocks_per_sm(call->launcher, launch.kernel, (uint64_t)fmin(threads, UINT32_MAX), call->of[2]);
    call->host->result = clusters_resident(call->launcher->hardware, &launch, per_sm);
    return true;
}

static bool largest_cluster(Arguments *call) {
    const PtxFunction *kernel = find_kernel(call);
    if (kernel) call->host->result = clusters_largest(call->launcher, kernel);
    return kernel != NULL;
}

static bool launch_with_pointers(Arguments *call) {
    Launch launch;
    if (!read_launch(call, &launch)) return false;
    uint8_t *parameters = arena_new(&call->launcher->plan->arena, 1, launch.parameter_bytes);
    for (size_t i = 0; i < launch.kernel->parameter_count; i++) {
        Address address;
        uint8_t *parameter = parameters + ptx_parameter_offset(launch.kernel, i);
        if (!call_read(call, &address, call->of[3] + i * sizeof address, sizeof address) ||
            !call_read(call, parameter, address, launch.kernel->slots[i].bytes))
            return false;
    }
    launch.parameters = parameters;
    launch.cooperative = call->of[4] != 0;
    return record_launch(call, &launch);
}

static bool begin_launch(Arguments *call) {
    Launch launch;
    if (!describe_launch(call, call->host->arguments[1], call->host->arguments[2], call->of[3], &launch)) return false;
    Arguments request = {call->launcher, call->host, {launch.parameter_bytes}};
    if (!call_allocate_host(&request)) return false;
    char *parameters = call->launcher->buffers.table[address_buffer(call->host->result)]->data;
    launch.parameters = memset(parameters, 0, launch.parameter_bytes);
    LIST_APPEND(call->launcher->begun, launch);
    return true;
}

static bool finish_launch(Arguments *call) {
    Launcher *launcher = call->launcher;
    const Buffer *buffer = call_find_to_free(call, call->of[0], ROLE_HOST);
    Launch *launch = launcher->begun.count ? &launcher->begun.items[--launcher->begun.count] : NULL;
    if (!buffer || !launch || (const uint8_t *)buffer->data != launch->parameters ||
        buffer->allocation.bytes != launch->parameter_bytes)
        return REFUSE(FAULT_BAD_LAUNCH, "this launch was never configured");
    launch->parameters = arena_copy(&launcher->plan->arena, buffer->data, launch->parameter_bytes);
    return record_launch(call, launch) && call_release_host(call);
}

const Answer KERNEL_CALLS[] = {
    {"__cudaCDP2GetParameterBufferV2", {8, 12, 12, 4}, begin_launch},
    {"__cudaCDP2LaunchDeviceV2", {8, 8}, finish_launch},
    {"__whet_launch", {8, 8, 8, 8, 8}, launch_with_pointers},
    {"__whet_kernel_attribute", {8, 8}, kernel_attribute},
    {"__whet_set_attribute", {8, 8, 8}, set_attribute},
    {"__whet_occupancy", {8, 8, 8}, occupancy},
    {"__whet_active_clusters", {8, 8, 8}, active_clusters},
    {"__whet_largest_cluster", {8}, largest_cluster},
    {0},
};
