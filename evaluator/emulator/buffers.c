#include "evaluator/emulator/buffers.h"

#include "common/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { LARGE_BYTES = 4 << 20 };

static char *obtain(Buffer *buffer, Backing backing) {
    uint64_t bytes = buffer->allocation.bytes;
    if (bytes > ADDRESS_MAX_BYTES) return NULL;
    buffer->mapped = bytes && (backing == BACKING_ZERO || bytes >= LARGE_BYTES);
    if (!buffer->mapped) return aligned_alloc(256, (bytes + 256) / 256 * 256);
    void *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (data == MAP_FAILED) return NULL;
    if (backing == BACKING_POISON) madvise(data, bytes, MADV_HUGEPAGE);
    return data;
}

bool buffers_add(Buffers *buffers, const Allocation *allocation, Backing backing, Fault *fault) {
    Buffer **entry = &buffers->table[allocation->buffer];
    buffers_release(buffers, allocation->buffer);
    if (!*entry) *entry = memory_new(1, sizeof **entry);
    Buffer *buffer = *entry;
    *buffer = (Buffer){.allocation = *allocation};
    if (backing == BACKING_NONE) return true;
    buffer->data = obtain(buffer, backing);
    buffer->freed = !buffer->data;
    if (!buffer->data)
        return fault_set(fault, FAULT_LIMIT, 0, "the emulator cannot get %" PRIu64 " bytes for %s", allocation->bytes,
                         allocation->name);
    if (backing == BACKING_POISON) memset(buffer->data, DEVICE_POISON, allocation->bytes);
    return true;
}

static void relocate(char *data, const PtxRelocation *relocation, uint32_t first) {
    const PtxOperand *target = &relocation->target;
    Address address = target->kind == PTX_FUNCTION ? address_make(BUFFER_CODE, target->index)
                                                   : address_make(first + target->index, (int64_t)target->value);
    if (relocation->byte < 0)
        memcpy(data + relocation->offset, &address, sizeof address);
    else
        data[relocation->offset] = (char)(address >> 8 * relocation->byte);
}

bool buffers_add_variables(Buffers *buffers, const PtxModule *module, uint32_t first, Fault *fault) {
    if (module->variable_count > BUFFER_MAX_VARIABLES)
        return fault_set(fault, FAULT_LIMIT, 0, "the candidate has over %d variables and strings",
                         BUFFER_MAX_VARIABLES);
    for (uint32_t i = 0; i < module->variable_count; i++) {
        const PtxVariable *variable = &module->variables[i];
        if (variable->space == PTX_SHARED) continue;
        Allocation allocation = {.buffer = first + i, .bytes = variable->bytes};
        allocation.role = first == BUFFER_HOST_VARIABLES ? ROLE_HOST
                          : variable->space == PTX_CONST ? ROLE_CONSTANT
                                                         : ROLE_VARIABLE;
        char name[64];
        ptx_plain_name(variable->name, name, sizeof name);
        snprintf(allocation.name, sizeof allocation.name, "the variable `%s`", name);
        if (!buffers_add(buffers, &allocation, BACKING_ZERO, fault)) return false;
        char *data = buffers->table[allocation.buffer]->data;
        if (variable->initial_bytes) memcpy(data, variable->initial, variable->initial_bytes);
        for (size_t j = 0; j < variable->relocation_count; j++) relocate(data, &variable->relocations[j], first);
    }
    return true;
}

void buffers_release(Buffers *buffers, uint32_t number) {
    Buffer *buffer = buffers->table[number];
    if (!buffer) return;
    if (buffer->data && buffer->mapped)
        munmap(buffer->data, buffer->allocation.bytes);
    else if (!buffer->borrowed)
        free(buffer->data);
    buffer->data = NULL;
    buffer->freed = true;
}

void buffers_borrow(Buffers *buffers, uint32_t number, char *data) {
    buffers_release(buffers, number);
    Buffer *buffer = buffers->table[number];
    *buffer = (Buffer){.allocation = buffer->allocation, .borrowed = true};
    buffer->data = data;
}

void buffers_free(Buffers *buffers) {
    for (uint32_t number = 0; number < ADDRESS_BUFFERS; number++) {
        if (!buffers->table[number]) continue;
        buffers_release(buffers, number);
        free(buffers->table[number]);
        buffers->table[number] = NULL;
    }
}

const Buffer *buffers_find(const Buffers *buffers, Address address, uint64_t bytes, const char *action, Fault *fault) {
    const Buffer *buffer = buffers->table[address_buffer(address)];
    int64_t offset = address_offset(address);
    if (!buffer) {
        const char *what = address < 1 << 20            ? "a null pointer"
                           : address_is_tagged(address) ? "a pointer to the host's memory"
                                                        : "a pointer to nothing";
        fault_write(fault, FAULT_OUT_OF_BOUNDS, 0, "%s through %s", action, what);
    } else if (buffer->freed) {
        fault_write(fault, FAULT_OUT_OF_BOUNDS, 0, "%s of %s, after it was freed", action, buffer->allocation.name);
    } else if (offset < 0 || bytes > buffer->allocation.bytes || (uint64_t)offset > buffer->allocation.bytes - bytes) {
        fault_write(fault, FAULT_OUT_OF_BOUNDS, 0,
                    "%s of %" PRIu64 " bytes at byte %" PRId64 " of %s, which has %" PRIu64, action, bytes, offset,
                    buffer->allocation.name, buffer->allocation.bytes);
    } else {
        return buffer;
    }
    return NULL;
}
