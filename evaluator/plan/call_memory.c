/* Allocations, fills and copies. */
#include "evaluator/plan/calls.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MAX_HOST_BYTES = 256 << 20 };

static bool check_device_range(const Arguments *call, Address address, uint64_t bytes, const char *action,
                               bool writes) {
    if (call_is_on_host(call, address))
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

const Buffer *call_find_to_free(const Arguments *call, Address address, BufferRole role) {
    const Buffer *buffer = call->launcher->buffers.table[address_buffer(address)];
    if (buffer && !buffer->freed && buffer->allocation.role == role && !address_offset(address) &&
        buffer->allocation.buffer >= BUFFER_FIRST_FREE)
        return buffer;
    (void)REFUSE(FAULT_BAD_LAUNCH, "this frees memory that `solve` did not allocate, or has already freed");
    return NULL;
}

static bool release(Arguments *call) {
    if (!call->of[0]) return true;
    const Buffer *buffer = call_find_to_free(call, call->of[0], ROLE_SCRATCH);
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

bool call_allocate_host(Arguments *call) {
    Allocation allocation = {.bytes = call->of[0], .role = ROLE_HOST, .name = "memory on the host"};
    if (!take_host_bytes(call, allocation.bytes) || !launcher_add_buffer(call->launcher, &allocation, BACKING_POISON))
        return false;
    call->host->result = address_make(allocation.buffer, 0);
    return true;
}

static bool allocate_pinned(Arguments *call) {
    if (!call_allocate_host(call)) return false;
    call->launcher->pinned[address_buffer(call->host->result)] = true;
    return true;
}

bool call_check_pointers(const Arguments *call, const uint8_t *data, size_t bytes) {
    for (size_t at = 0; at + sizeof(Address) <= bytes; at += sizeof(Address)) {
        Address word;
        memcpy(&word, data + at, sizeof word);
        if (call->launcher->pinned[address_buffer(word)])
            return REFUSE(FAULT_UNSUPPORTED,
                          "this gives the GPU a pointer to pinned memory on the host, which whet cannot "
                          "map; copy that to memory from cudaMalloc");
    }
    return true;
}

static bool memory_in_use(Arguments *call) {
    call->host->result = call->launcher->device_bytes;
    return true;
}

bool call_release_host(Arguments *call) {
    if (!call->of[0]) return true;
    const Buffer *buffer = call_find_to_free(call, call->of[0], ROLE_HOST);
    if (!buffer) return false;
    call->launcher->pinned[buffer->allocation.buffer] = false;
    call->launcher->host_bytes -= buffer->allocation.bytes;
    buffers_release(&call->launcher->buffers, buffer->allocation.buffer);
    LIST_APPEND(call->launcher->free_numbers, buffer->allocation.buffer);
    return true;
}

/* From the first byte of the first row to the last of the last. */
static uint64_t reach(const Step *step, uint64_t pitch) {
    return step->rows.count ? (step->rows.count - 1) * pitch + step->rows.bytes : step->bytes;
}

/* From a width, a height and the pitches. Rows that touch are one plain range. */
static bool set_rows(const Arguments *call, Step *step, Rows rows) {
    if (rows.bytes > rows.to_pitch || rows.bytes > rows.from_pitch || rows.to_pitch > INT32_MAX ||
        rows.from_pitch > INT32_MAX)
        return REFUSE(FAULT_BAD_LAUNCH, "each pitch must be at least the width, %" PRIu64 " bytes, and below 2^31",
                      rows.bytes);
    if (rows.count > INT32_MAX) return REFUSE(FAULT_LIMIT, "this touches over 2^31 rows");
    step->bytes = rows.count * rows.bytes;
    if (rows.count > 1 && (rows.to_pitch > rows.bytes || rows.from_pitch > rows.bytes)) step->rows = rows;
    return true;
}

static bool add_fill(const Arguments *call, const Step *step) {
    return !step->bytes || (check_device_range(call, step->to, reach(step, step->rows.to_pitch), "a write", true) &&
                            launcher_add_step(call->launcher, *step));
}

static bool fill(Arguments *call) {
    return add_fill(call,
                    &(Step){.kind = STEP_FILL, .to = call->of[0], .value = (uint8_t)call->of[1], .bytes = call->of[2]});
}

/* The arguments of cudaMemset2D. */
static bool fill_rows(Arguments *call) {
    const uint64_t *of = call->of;
    Step step = {.kind = STEP_FILL, .to = of[0], .value = (uint8_t)of[2]};
    return set_rows(call, &step, (Rows){of[4], of[3], of[1], of[1]}) && add_fill(call, &step);
}

static bool add_upload(const Arguments *call, Address to, Address from, uint64_t bytes) {
    const char *data = call_host_bytes(call, from, bytes, ACCESS_READ);
    if (!data) return false;
    Step step = {.kind = STEP_UPLOAD, .to = to, .from = from, .bytes = bytes};
    step.data = arena_copy(&call->launcher->plan->arena, data, bytes);
    return call_check_pointers(call, step.data, bytes) && launcher_add_step(call->launcher, step);
}

static bool add_copy(const Arguments *call, const Step *step) {
    if (!step->bytes) return true;
    if (!check_device_range(call, step->to, reach(step, step->rows.to_pitch), "a write", true)) return false;
    if (!call_is_on_host(call, step->from))
        return check_device_range(call, step->from, reach(step, step->rows.from_pitch), "a read", false) &&
               launcher_add_step(call->launcher, *step);
    Rows rows = step->rows.count ? step->rows : (Rows){.count = 1, .bytes = step->bytes};
    for (uint64_t row = 0; row < rows.count; row++)
        if (!add_upload(call, step->to + row * rows.to_pitch, step->from + row * rows.from_pitch, rows.bytes))
            return false;
    return true;
}

static bool copy(Arguments *call) {
    return add_copy(call, &(Step){.kind = STEP_COPY, .to = call->of[0], .from = call->of[1], .bytes = call->of[2]});
}

/* The arguments of cudaMemcpy2D. */
static bool copy_rows(Arguments *call) {
    const uint64_t *of = call->of;
    Step step = {.kind = STEP_COPY, .to = of[0], .from = of[2]};
    return set_rows(call, &step, (Rows){of[5], of[4], of[1], of[3]}) && add_copy(call, &step);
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

const Answer MEMORY_CALLS[] = {
    {"__whet_allocate", {8}, allocate},
    {"__whet_allocate_pinned", {8}, allocate_pinned},
    {"__whet_memory_in_use", {0}, memory_in_use},
    {"__whet_free", {8}, release},
    {"__whet_fill", {8, 8, 8}, fill},
    {"__whet_copy", {8, 8, 8}, copy},
    {"__whet_fill_rows", {8, 8, 8, 8, 8}, fill_rows},
    {"__whet_copy_rows", {8, 8, 8, 8, 8, 8}, copy_rows},
    {"__whet_symbol", {8}, find_symbol},
    {"malloc", {8}, call_allocate_host},
    {"free", {8}, call_release_host},
    {0},
};
