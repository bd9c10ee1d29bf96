/* The calls that `solve` can make: those of the prelude (compile/prelude/runtime.cuh), the two that a <<<>>> becomes,
 * and the C library's heap. A candidate can declare and call these itself, so every argument is checked. */
#include "common/text.h"
#include "evaluator/emulator/access.h"
#include "evaluator/plan/recorder.h"

#include <cuda.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MAX_HOST_BYTES = 256 << 20 };

typedef struct {
    Launcher *launcher;
    HostCall *host;
    uint64_t of[5]; /* the first 8 bytes of each argument */
} Arguments;

#define REFUSE(kind, ...) launcher_refuse(call->launcher, kind, __VA_ARGS__)

static bool is_on_host(const Launcher *launcher, Address address) {
    const Buffer *buffer = launcher->buffers.table[address_buffer(address)];
    return address_buffer(address) == BUFFER_LOCAL || (buffer && buffer->allocation.role == ROLE_HOST);
}

/* NULL, with the fault filled, unless the host has those bytes. */
static const char *read_host(const Arguments *call, Address address, uint64_t bytes) {
    Addresses addresses = {(uint64_t[LANES]){address}, true, PTX_GENERIC, 0, 1};
    Access access;
    access_begin(&access, call->host->warp, call->host->op, ACCESS_READ,
                 bytes < UINT32_MAX ? (uint32_t)bytes : UINT32_MAX);
    if (access_resolve(&access, &addresses, 1)) return access.base + access.offsets[0];
    *call->launcher->fault = *call->host->warp->block->fault;
    return NULL;
}

static bool check_device_range(const Arguments *call, Address address, uint64_t bytes, const char *action,
                               bool writes) {
    if (is_on_host(call->launcher, address))
        return REFUSE(FAULT_BAD_LAUNCH,
                      "%s of the host's memory; `solve` cannot read results back, and needs "
                      "cudaMemcpyToSymbol or cudaGetSymbolAddress to reach a __device__ variable",
                      action);
    const Buffer *buffer = buffers_find(&call->launcher->buffers, address, bytes, action, call->launcher->fault);
    call->launcher->fault->line = call->launcher->line;
    if (buffer && writes && buffer->allocation.role == ROLE_INPUT)
        return REFUSE(FAULT_INPUT_MODIFIED, "%s of %s, which is read-only", action, buffer->allocation.name);
    return buffer != NULL;
}

static bool allocate(Arguments *call) {
    Launcher *launcher = call->launcher;
    Allocation allocation = {.bytes = call->of[0], .role = ROLE_SCRATCH};
    if ((double)allocation.bytes + (double)launcher->device_bytes > launcher->hardware->memory_bytes ||
        allocation.bytes > ADDRESS_MAX_BYTES)
        return REFUSE(FAULT_BAD_LAUNCH, "cudaMalloc of %" PRIu64 " bytes: the %s is out of memory", allocation.bytes,
                      launcher->hardware->name);
    if (!allocation.bytes) return true;
    snprintf(allocation.name, sizeof allocation.name, PLAN_SCRATCH_NAME, launcher->line);
    if (!launcher_add_buffer(launcher, &allocation, BACKING_NONE)) return false;
    launcher->device_bytes += allocation.bytes;
    call->host->result = address_make(allocation.buffer, 0);
    return launcher_add_step(launcher,
                             (Step){.kind = STEP_ALLOCATE, .to = call->host->result, .bytes = allocation.bytes});
}

/* The buffer that starts at `address`, if it can be freed. */
static const Buffer *find_to_free(const Arguments *call, Address address, BufferRole role) {
    const Buffer *buffer = call->launcher->buffers.table[address_buffer(address)];
    if (buffer && !buffer->freed && buffer->allocation.role == role && !address_offset(address) &&
        buffer->allocation.buffer >= BUFFER_FIRST_FREE)
        return buffer;
    (void)REFUSE(FAULT_BAD_LAUNCH, "this frees memory that `solve` did not allocate, or has already freed");
    return NULL;
}

static bool release(Arguments *call) {
    if (!call->of[0]) return true;
    const Buffer *buffer = find_to_free(call, call->of[0], ROLE_SCRATCH);
    if (!buffer) return false;
    call->launcher->device_bytes -= buffer->allocation.bytes;
    buffers_release(&call->launcher->buffers, buffer->allocation.buffer);
    return launcher_add_step(call->launcher, (Step){.kind = STEP_FREE, .to = call->of[0]});
}

static bool take_host_bytes(Arguments *call, uint64_t bytes) {
    if (bytes > MAX_HOST_BYTES - call->launcher->host_bytes)
        return REFUSE(FAULT_LIMIT, "`solve` uses over %d MiB of the host's memory", MAX_HOST_BYTES >> 20);
    call->launcher->host_bytes += bytes;
    return true;
}

static bool allocate_host(Arguments *call) {
    Allocation allocation = {.bytes = call->of[0], .role = ROLE_HOST, .name = "memory on the host"};
    if (!take_host_bytes(call, allocation.bytes) || !launcher_add_buffer(call->launcher, &allocation, BACKING_POISON))
        return false;
    call->host->result = address_make(allocation.buffer, 0);
    return true;
}

static bool release_host(Arguments *call) {
    if (!call->of[0]) return true;
    const Buffer *buffer = find_to_free(call, call->of[0], ROLE_HOST);
    if (!buffer) return false;
    call->launcher->host_bytes -= buffer->allocation.bytes;
    buffers_release(&call->launcher->buffers, buffer->allocation.buffer);
    LIST_APPEND(call->launcher->free_numbers, buffer->allocation.buffer);
    return true;
}

static bool fill(Arguments *call) {
    Step step = {.kind = STEP_FILL, .to = call->of[0], .value = (uint8_t)call->of[1], .bytes = call->of[2]};
    return !step.bytes ||
           (check_device_range(call, step.to, step.bytes, "a write", true) && launcher_add_step(call->launcher, step));
}

static bool copy(Arguments *call) {
    Step step = {.kind = STEP_COPY, .to = call->of[0], .from = call->of[1], .bytes = call->of[2]};
    if (!step.bytes) return true;
    if (!check_device_range(call, step.to, step.bytes, "a write", true)) return false;
    if (!is_on_host(call->launcher, step.from))
        return check_device_range(call, step.from, step.bytes, "a read", false) &&
               launcher_add_step(call->launcher, step);
    const char *data = read_host(call, step.from, step.bytes);
    if (!data) return false;
    step.kind = STEP_UPLOAD;
    step.data = arena_copy(&call->launcher->plan->arena, data, step.bytes);
    return launcher_add_step(call->launcher, step);
}

static bool find_symbol(Arguments *call) {
    Launcher *launcher = call->launcher;
    uint32_t number = address_buffer(call->of[0]);
    if (number < BUFFER_HOST_VARIABLES || number >= BUFFER_FIRST_FREE || !launcher->buffers.table[number])
        return REFUSE(FAULT_BAD_LAUNCH, "a symbol must be a __device__ or __constant__ variable, not its address");
    Allocation twin = launcher->buffers.table[number]->allocation;
    twin.buffer = number - BUFFER_HOST_VARIABLES + BUFFER_VARIABLES;
    twin.role = ROLE_VARIABLE;
    call->host->result = address_make(twin.buffer, address_offset(call->of[0]));
    return launcher_add_buffer(launcher, &twin, BACKING_NONE);
}

static bool device_attribute(Arguments *call) {
    int64_t value;
    if (!limits_device_attribute(call->launcher->hardware, (int)call->of[0], &value))
        return REFUSE(FAULT_UNSUPPORTED, "whet does not know device attribute %d", (int)call->of[0]);
    call->host->result = (uint64_t)value;
    return true;
}

static bool device_memory(Arguments *call) {
    call->host->result = (uint64_t)call->launcher->hardware->memory_bytes;
    return true;
}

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

static bool allow_shared(Arguments *call) {
    Launcher *launcher = call->launcher;
    const PtxFunction *kernel = find_kernel(call);
    if (!kernel) return false;
    size_t index = launcher_index(launcher, kernel);
    int most = launcher->hardware->shared_per_block_optin - launcher->binary->resources[index].shared_bytes;
    if (call->of[1] > (uint64_t)most)
        return REFUSE(FAULT_BAD_LAUNCH,
                      "this asks for %" PRId64 " bytes of dynamic shared memory; the %s gives this kernel at most %d",
                      (int64_t)call->of[1], launcher->hardware->name, most);
    launcher->shared_allowance[index] = (uint32_t)call->of[1] + 1;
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
           launcher_add_step(call->launcher, (Step){.kind = STEP_LAUNCH, .launch = *launch});
}

static bool launch_with_pointers(Arguments *call) {
    Launch launch;
    const char *shape = read_host(call, call->of[1], 2 * sizeof launch.grid);
    if (!shape || !describe_launch(call, shape, shape + sizeof launch.grid, call->of[2], &launch)) return false;
    uint8_t *parameters = arena_new(&call->launcher->plan->arena, 1, launch.parameter_bytes);
    for (size_t i = 0; i < launch.kernel->parameter_count; i++) {
        Address address;
        const char *bytes = read_host(call, call->of[3] + i * sizeof address, sizeof address);
        if (bytes) memcpy(&address, bytes, sizeof address);
        if (bytes) bytes = read_host(call, address, launch.kernel->slots[i].bytes);
        if (!bytes) return false;
        memcpy(parameters + ptx_parameter_offset(launch.kernel, i), bytes, launch.kernel->slots[i].bytes);
    }
    launch.parameters = parameters;
    launch.cooperative = call->of[4] != 0;
    return record_launch(call, &launch);
}

static bool begin_launch(Arguments *call) {
    Launch launch;
    if (!describe_launch(call, call->host->arguments[1], call->host->arguments[2], call->of[3], &launch)) return false;
    Arguments request = {call->launcher, call->host, {launch.parameter_bytes}};
    if (!allocate_host(&request)) return false;
    char *parameters = call->launcher->buffers.table[address_buffer(call->host->result)]->data;
    launch.parameters = memset(parameters, 0, launch.parameter_bytes);
    LIST_APPEND(call->launcher->begun, launch);
    return true;
}

static bool finish_launch(Arguments *call) {
    Launcher *launcher = call->launcher;
    const Buffer *buffer = find_to_free(call, call->of[0], ROLE_HOST);
    Launch *launch = launcher->begun.count ? &launcher->begun.items[--launcher->begun.count] : NULL;
    if (!buffer || !launch || (const uint8_t *)buffer->data != launch->parameters ||
        buffer->allocation.bytes != launch->parameter_bytes)
        return REFUSE(FAULT_BAD_LAUNCH, "this launch was never configured");
    launch->parameters = arena_copy(&launcher->plan->arena, buffer->data, launch->parameter_bytes);
    return record_launch(call, launch) && release_host(call);
}

static bool stop(Arguments *call) {
    return REFUSE(FAULT_BAD_LAUNCH, "`solve` gives up here, with exit, abort or throw");
}

static bool use_clusters(Arguments *call) {
    return REFUSE(FAULT_UNSUPPORTED, "the emulator cannot run thread block clusters");
}

static const struct {
    const char *name;
    uint8_t bytes[5]; /* of each parameter */
    bool (*answer)(Arguments *call);
} CALLS[] = {
    {"__cudaCDP2GetParameterBufferV2", {8, 12, 12, 4}, begin_launch},
    {"__cudaCDP2LaunchDeviceV2", {8, 8}, finish_launch},
    {"__whet_launch", {8, 8, 8, 8, 8}, launch_with_pointers},
    {"__whet_allocate", {8}, allocate},
    {"__whet_free", {8}, release},
    {"__whet_fill", {8, 8, 8}, fill},
    {"__whet_copy", {8, 8, 8}, copy},
    {"__whet_symbol", {8}, find_symbol},
    {"__whet_device_attribute", {8}, device_attribute},
    {"__whet_device_memory", {0}, device_memory},
    {"__whet_kernel_attribute", {8, 8}, kernel_attribute},
    {"__whet_allow_shared", {8, 8}, allow_shared},
    {"__whet_occupancy", {8, 8, 8}, occupancy},
    {"__whet_use_clusters", {0}, use_clusters},
    {"__whet_exit", {8}, stop},
    {"malloc", {8}, allocate_host},
    {"free", {8}, release_host},
};

static bool take_arguments(Arguments *call, const uint8_t bytes[5]) {
    const PtxFunction *function = call->host->function;
    for (size_t i = 0; i < COUNT_OF(call->of); i++) {
        size_t given = i < function->parameter_count ? function->slots[function->result_count + i].bytes : 0;
        if (given != bytes[i]) return false;
        if (given) memcpy(&call->of[i], call->host->arguments[i], given < 8 ? given : 8);
    }
    return true;
}

HostAnswer host_call(void *context, HostCall *host) {
    Launcher *launcher = context;
    launcher->line = host->op->source->line;
    for (size_t i = 0; i < COUNT_OF(CALLS); i++) {
        Arguments call = {.launcher = launcher, .host = host};
        if (!string_equals(CALLS[i].name, host->function->name) || !take_arguments(&call, CALLS[i].bytes)) continue;
        if (CALLS[i].answer(&call)) return HOST_DONE;
        *host->warp->block->fault = *launcher->fault;
        return HOST_FAULT;
    }
    return HOST_UNKNOWN;
}
