/* Which bits of memory are undefined, and how loads and stores carry that to and from registers. To read an undefined
 * value is no flaw in itself: kernels often load a whole tile and use part of it. */
#include "evaluator/audit/shadow/state.h"

#include "common/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void definedness_reset(Definedness *memory, uint64_t bytes) {
    if (!memory->bits || bytes != memory->bytes) memory->bits = memory_resize(memory->bits, bytes);
    memory->bytes = bytes;
    memory->stored = 0;
    memset(memory->bits, 0xff, bytes);
}

/* A call may have grown each lane's stack. */
static Definedness *local_memory(const Warp *warp) {
    Definedness *local = &warp_shadow(warp)->local;
    size_t old_stride = local->bytes / LANES, stride = warp->capacity.local;
    if (old_stride == stride) return local;
    Definedness grown = {0};
    definedness_reset(&grown, stride * LANES);
    EACH_LANE(lane) memcpy(grown.bits + lane * stride, local->bits + lane * old_stride, old_stride);
    free(local->bits);
    local->bits = grown.bits;
    local->bytes = grown.bytes;
    return local;
}

void definedness_stack_copy(Warp *warp, Mask mask, uint32_t to, uint32_t from, uint32_t bytes) {
    char *bits = local_memory(warp)->bits;
    size_t stride = warp->capacity.local;
    EACH_LANE_IN(lane, mask) memcpy(bits + lane * stride + to, bits + lane * stride + from, bytes);
}

Origin definedness_origin(Shadow *shadow, const Op *op, const char *place) {
    for (size_t i = shadow->origins.count; i-- > 0;)
        if (shadow->origins.items[i].op->source->line == op->source->line &&
            string_equals(shadow->origins.items[i].place, place))
            return (Origin)i + 1;
    OriginRecord *record = LIST_APPEND(shadow->origins, (OriginRecord){.op = op});
    snprintf(record->place, sizeof record->place, "%s", place);
    return (Origin)shadow->origins.count;
}

void definedness_describe(const Shadow *shadow, Origin origin, Fault *fault) {
    const OriginRecord *record = &shadow->origins.items[origin - 1];
    fault_append(fault, "line %d takes a value from %s%s", record->op->source->line, record->place,
                 record->op->kind == OP_COLLECTIVE ? "" : " before anything has written it");
}

static inline bool any_set(const char *bits, uint32_t bytes) {
    uint32_t word = 0, found = 0;
    if (bytes % 4) {
        for (uint32_t i = 0; i < bytes; i++) found |= (unsigned char)bits[i];
        return found;
    }
    for (uint32_t i = 0; i < bytes; i += 4) {
        memcpy(&word, bits + i, 4);
        found |= word;
    }
    return found;
}

static Mask undefined_lanes(const Access *access, const Definedness *memory) {
    if (!memory->bits) return 0;
    if (access->bytes % 4 == 0 &&
        !access->warp->path->any_set(memory->bits + access->start, access->offsets, access->mask, access->bytes / 4))
        return 0;
    Mask lanes = 0;
    EACH_LANE_IN(lane, access->mask)
        lanes |= (Mask)any_set(memory->bits + access->start + access->offsets[lane], access->bytes) << lane;
    return lanes;
}

static Origin origin_of_read(Shadow *shadow, const Access *access, const Definedness *memory, Mask undefined) {
    if (memory->stored) return memory->stored;
    char place[128];
    shadow_name_place(access, mask_first(undefined), place, sizeof place);
    return definedness_origin(shadow, access->op, place);
}

static void load(Shadow *shadow, const Access *access, const Definedness *memory) {
    Mask undefined = undefined_lanes(access, memory);
    /* taint_step has marked the results as defined. */
    if (!undefined) return;
    Banks banks = taint_banks(shadow, access->warp);
    access->move(access, &banks, memory->bits + access->start);
    Origin origin = origin_of_read(shadow, access, memory, undefined);
    for (size_t i = 0; i < access->op->outputs; i++) *taint_origin(access->warp, access->op->regs[i]) = origin;
}

/* The origin of an undefined value among those that the op stores, or 0. */
static Origin stored_origin(Shadow *shadow, const Access *access) {
    if (!access->warp->traced) return 0;
    Banks banks = taint_banks(shadow, access->warp);
    /* The lane that stores a fragment's row takes it from other lanes. */
    Mask sources = access->op->kind == OP_FRAGMENT ? ALL_LANES : access->mask;
    for (size_t i = 1; i < access->op->inputs; i++) {
        Reg reg = op_inputs(access->op)[i];
        if (taint_lanes(&banks, reg) & sources) return *taint_origin(access->warp, reg);
    }
    return 0;
}

/* Only a buffer can be without a shadow. */
static void make_room(Definedness *memory, const Access *access) {
    if (memory->bits || !access->buffer) return;
    memory->bytes = access->buffer->allocation.bytes;
    memory->bits = memory_new(1, memory->bytes);
}

static void define(const Access *access, Definedness *memory) {
    char *bits = memory->bits ? memory->bits + access->start : NULL;
    if (!bits) return;
    if (access->bytes == 4)
        EACH_LANE_IN(lane, access->mask) memset(bits + access->offsets[lane], 0, 4);
    else if (access->bytes == 16)
        EACH_LANE_IN(lane, access->mask) memset(bits + access->offsets[lane], 0, 16);
    else
        EACH_LANE_IN(lane, access->mask) memset(bits + access->offsets[lane], 0, access->bytes);
}

static void store(Shadow *shadow, const Access *access, Definedness *memory) {
    Origin origin = stored_origin(shadow, access);
    if (origin) {
        make_room(memory, access);
        memory->stored = origin;
        Banks banks = taint_banks(shadow, access->warp);
        access->move(access, &banks, memory->bits + access->start);
        return;
    }
    define(access, memory);
}

static void update(Shadow *shadow, const Access *access, Definedness *memory) {
    const Op *op = access->op;
    Mask undefined = undefined_lanes(access, memory);
    Origin origin = undefined ? origin_of_read(shadow, access, memory, undefined) : stored_origin(shadow, access);
    if (!origin) return;
    make_room(memory, access);
    Banks banks = taint_banks(shadow, access->warp);
    Mask spoiling = 0;
    for (size_t i = 1; i < op->inputs; i++) spoiling |= taint_lanes(&banks, op_inputs(op)[i]);
    bool replaces = strstr(op->source->opcode, ".exch") != NULL;
    /* A sample cannot follow the value into the next launch, but to accumulate onto garbage has no use. */
    int line = op->source->line;
    Fault *fault = undefined && !replaces && !shadow->whole
                       ? shadow_new_finding(shadow, FAULT_UNINITIALIZED_READ, line, line, 0)
                       : NULL;
    if (fault) definedness_describe(shadow, origin, fault);
    EACH_LANE_IN(lane, access->mask) {
        char *bits = memory->bits + access->start + access->offsets[lane];
        bool was_undefined = any_set(bits, access->bytes),
             is_undefined = mask_has(spoiling, lane) || (was_undefined && !replaces);
        for (size_t i = 0; i < op->outputs; i++) taint_set(&banks, op->regs[i], lane, was_undefined ? UINT64_MAX : 0);
        memset(bits, is_undefined ? 0xff : 0, access->bytes);
        if (is_undefined) memory->stored = origin;
    }
    for (size_t i = 0; i < op->outputs; i++) *taint_origin(access->warp, op->regs[i]) = origin;
}

/* The destination takes the source's state as the copy is issued. To read it before the wait is a race. */
static void copy_from(Shadow *shadow, const Access *access, const Definedness *memory) {
    WarpShadow *warp = warp_shadow(access->warp);
    Mask undefined = undefined_lanes(access, memory);
    if (undefined) warp->copied_origin = origin_of_read(shadow, access, memory, undefined);
    EACH_LANE_IN(lane, undefined)
        memcpy(warp->copied[lane], memory->bits + access->start + access->offsets[lane], access->bytes);
}

static void copy_to(Shadow *shadow, const Access *access, Definedness *memory) {
    WarpShadow *warp = warp_shadow(access->warp);
    Mask spoiled = access->kind == ACCESS_ATOMIC ? undefined_lanes(access, memory) : 0;
    if (spoiled) memory->stored = origin_of_read(shadow, access, memory, spoiled);
    if (!warp->copied_origin) {
        if (!spoiled) define(access, memory);
        return;
    }
    make_room(memory, access);
    EACH_LANE_IN(lane, access->mask) {
        if (any_set(warp->copied[lane], access->bytes)) memory->stored = warp->copied_origin;
        if (!mask_has(spoiled, lane))
            memcpy(memory->bits + access->start + access->offsets[lane], warp->copied[lane], access->bytes);
        if (!access->part) memset(warp->copied[lane], 0, sizeof warp->copied[lane]);
    }
}

/* A warp reports only its share of a wgmma's factors, so from here on every warp of the block looks at them. */
static void multiply_from(Shadow *shadow, const Access *access, const Definedness *memory) {
    Block *block = access->warp->block;
    Mask undefined = block_shadow(block)->factor_origin ? 0 : undefined_lanes(access, memory);
    if (!undefined) return;
    block_shadow(block)->factor_origin = origin_of_read(shadow, access, memory, undefined);
    for (uint32_t i = 0; i < block->warp_count; i++) taint_begin(&block->warps[i]);
    taint_step(shadow, access->warp, access->op, ALL_LANES);
}

void definedness_access(Shadow *shadow, const Access *access) {
    Definedness *memory = access->buffer ? &shadow_buffer(shadow, access->buffer->allocation.buffer)->definedness
                          : access->space == PTX_SHARED ? &block_shadow(access->owner)->shared
                                                        : local_memory(access->warp);
    bool reads = access->kind == ACCESS_READ;
    if (access->kind == ACCESS_ASYNC_FINISH || (reads && access_is_to_gate(access))) return;
    if (access->op->kind == OP_ASYNC_COPY || access->op->kind == OP_BULK_COPY)
        reads ? copy_from(shadow, access, memory) : copy_to(shadow, access, memory);
    else if (access->op->kind == OP_GATE)
        define(access, memory);
    else if (access->agent == AGENT_TENSOR)
        multiply_from(shadow, access, memory);
    else if (reads)
        load(shadow, access, memory);
    else if (access->kind == ACCESS_WRITE)
        store(shadow, access, memory);
    else
        update(shadow, access, memory);
}
