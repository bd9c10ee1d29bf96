#include "evaluator/emulator/access.h"

#include "evaluator/emulator/observer.h"

#include <inttypes.h>

/* Offsets within a window fit 32 bits, however large the buffer. */
enum { WINDOW_BITS = 31 };

static const char *action(const Access *access) {
    return access->kind == ACCESS_READ ? "a read" : access->kind == ACCESS_ATOMIC ? "an atomic update" : "a write";
}

#define COLD __attribute__((cold, noinline))
#define REFUSE(access, lane, ...)                                                                                      \
    (warp_fault((access)->warp, (access)->op, access_thread_lane(access, lane), __VA_ARGS__), false)

static COLD bool refuse_global(const Access *access, uint32_t lane, Address address) {
    Fault cause;
    const Buffer *buffer =
        buffers_find(access->warp->block->grid->buffers, address, access->bytes, action(access), &cause);
    if (!buffer) return REFUSE(access, lane, cause.kind, "%s", cause.message);
    const char *name = buffer->allocation.name;
    if (!buffer->data)
        return REFUSE(access, lane, FAULT_BAD_LAUNCH, "%s of %s, which is device memory; only a kernel can touch it",
                      action(access), name);
    FaultKind kind = buffer->allocation.role == ROLE_INPUT ? FAULT_INPUT_MODIFIED : FAULT_OUT_OF_BOUNDS;
    return REFUSE(access, lane, kind, "%s of %s, which is read-only", action(access), name);
}

static bool open_global(Access *access, uint32_t lane, Address address, Window *window) {
    const Buffer *buffer = access->warp->block->grid->buffers->table[address_buffer(address)];
    uint64_t offset = (uint64_t)address_offset(address);
    if (!buffer || !buffer->data || offset > buffer->allocation.bytes ||
        buffer->allocation.bytes - offset < access->bytes)
        return refuse_global(access, lane, address);
    BufferRole role = buffer->allocation.role;
    if (access->kind != ACCESS_READ && (role == ROLE_INPUT || role == ROLE_CONSTANT))
        return refuse_global(access, lane, address);
    access->space = PTX_GLOBAL;
    access->buffer = buffer;
    access->start = offset >> WINDOW_BITS << WINDOW_BITS;
    access->base = buffer->data + access->start;
    uint64_t span = buffer->allocation.bytes - access->bytes - access->start;
    window->origin = address - offset + access->start;
    window->span = span < 1U << WINDOW_BITS ? (uint32_t)span : (1U << WINDOW_BITS) - 1;
    return true;
}

static COLD bool refuse_shared(const Access *access, uint32_t lane, uint32_t address) {
    const Grid *grid = access->warp->block->grid;
    /* The nearest variable, so that an address just before one is blamed on it. */
    uint32_t tag = address >> SHARED_TAG_SHIFT, next = (tag + 1) % (1U << (32 - SHARED_TAG_SHIFT));
    if (next < grid->program->shared_count && (address >> (SHARED_TAG_SHIFT - 4) & 15) == 15) tag = next;
    if ((address >> SHARED_PEER_SHIFT) - 1 <= MAX_CLUSTER && grid->program->has_agents)
        return REFUSE(access, lane, FAULT_OUT_OF_BOUNDS, "%s of the shared memory of a block outside the cluster of %u",
                      action(access), access->warp->block->cluster->size);
    if (tag >= grid->program->shared_count)
        return REFUSE(access, lane, FAULT_OUT_OF_BOUNDS, "%s far outside shared memory", action(access));
    if (grid->program->flat_shared)
        return REFUSE(access, lane, FAULT_OUT_OF_BOUNDS, "%s of %u bytes at byte %d of shared memory, which has %u",
                      action(access), access->bytes, (int32_t)address, access->warp->block->shared_bytes);
    const Range *range = &grid->program->shared[tag];
    int32_t offset = (int32_t)(address - (tag << SHARED_TAG_SHIFT) - range->offset);
    if (!tag)
        return REFUSE(access, lane, FAULT_OUT_OF_BOUNDS,
                      "%s of %u bytes at byte %d of dynamic shared memory, of which the launch asks for %u",
                      action(access), access->bytes, offset, grid->launch->dynamic_shared);
    char name[64];
    ptx_plain_name(range->variable->name, name, sizeof name);
    return REFUSE(access, lane, FAULT_OUT_OF_BOUNDS, "%s of %u bytes at byte %d of the shared `%s`, which has %u",
                  action(access), access->bytes, offset, name, range->bytes);
}

static bool open_shared(Access *access, uint32_t lane, uint32_t address, Window *window) {
    Block *block = access->warp->block;
    const Program *program = block->grid->program;
    uint32_t origin = address >> SHARED_TAG_SHIFT << SHARED_TAG_SHIFT, peer = address >> SHARED_PEER_SHIFT;
    if (peer && peer <= block->cluster->size) {
        block = block->cluster->blocks[peer - 1];
        address = shared_without_peer(address);
    }
    uint32_t tag = address >> SHARED_TAG_SHIFT;
    if (tag >= program->shared_count) return refuse_shared(access, lane, address);
    Range range = block_shared_range(block, tag);
    if (range.bytes < access->bytes || address % (1U << SHARED_TAG_SHIFT) - range.offset > range.bytes - access->bytes)
        return refuse_shared(access, lane, address);
    access->space = PTX_SHARED;
    access->owner = block;
    access->base = block->shared;
    window->origin += origin;
    window->low = range.offset;
    window->span = range.bytes - access->bytes;
    return true;
}

static bool open_local(Access *access, uint32_t lane, uint32_t address, Window *window) {
    const Program *program = access->warp->block->grid->program;
    uint32_t tag = (address + (1U << (LOCAL_TAG_SHIFT - 1))) >> LOCAL_TAG_SHIFT;
    if (tag > program->local_count) tag = 0;
    Range range = tag ? program->locals[tag - 1] : (Range){.bytes = access->warp->running->local_end};
    uint32_t offset = address - (tag << LOCAL_TAG_SHIFT) - range.offset;
    if (range.bytes < access->bytes || offset > range.bytes - access->bytes)
        return REFUSE(access, lane, FAULT_OUT_OF_BOUNDS, "%s of %u bytes at byte %d of %s, which has %u",
                      action(access), access->bytes, (int32_t)offset,
                      tag ? "a local array" : "the thread's local memory", range.bytes);
    access->space = PTX_LOCAL;
    access->base = access->warp->local;
    window->origin += tag << LOCAL_TAG_SHIFT;
    window->low = range.offset;
    window->span = range.bytes - access->bytes;
    return true;
}

static bool open_window(Access *access, uint32_t lane, uint64_t address, PtxSpace space, Window *window) {
    window->truncate = space == PTX_SHARED || space == PTX_LOCAL;
    uint32_t number = space == PTX_GENERIC ? address_buffer(address) : 0;
    if (number == BUFFER_SHARED || number == BUFFER_LOCAL) {
        space = number == BUFFER_SHARED ? PTX_SHARED : PTX_LOCAL;
        window->origin = address_make(number, 0);
    }
    if (space == PTX_SHARED) return open_shared(access, lane, (uint32_t)address, window);
    if (space == PTX_LOCAL) return open_local(access, lane, (uint32_t)address, window);
    return open_global(access, lane, address, window);
}

bool access_resolve(Access *access, const Addresses *addresses, Mask pending) {
    Warp *warp = access->warp;
    uint32_t lane = mask_first(pending);
    uint64_t address =
        (uint64_t)addresses->displacement +
        (addresses->wide ? ((const uint64_t *)addresses->values)[lane] : ((const uint32_t *)addresses->values)[lane]);
    Window window = {.alignment = addresses->alignment};
    warp_digest(warp, address);
    access->buffer = NULL;
    access->owner = NULL;
    access->start = 0;
    if (!open_window(access, lane, address, addresses->space, &window)) return false;
    if (address & (addresses->alignment - 1))
        return REFUSE(access, lane, FAULT_OUT_OF_BOUNDS,
                      "%s of %u bytes is misaligned: its address is %" PRIu64 " past a multiple of %u", action(access),
                      access->bytes, address & (addresses->alignment - 1), addresses->alignment);
    window.origin -= (uint64_t)addresses->displacement;
    access->mask = pending & warp->path->locate(addresses->values, addresses->wide, &window, access->offsets);
    if (!mask_has(access->mask, lane))
        return REFUSE(access, lane, FAULT_OUT_OF_BOUNDS, "%s far outside any array", action(access));
    if (access->space == PTX_LOCAL)
        EACH_LANE(each) access->offsets[each] += each * warp->capacity.local;
    else if (addresses->route && !warp->block->grid->external) /* `solve` can free a buffer, and a stack can move */
        *addresses->route = (Route){window, access->base, access->buffer, access->start, access->owner};
    return OBSERVE(warp->block->grid, access, access);
}
