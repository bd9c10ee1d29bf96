#include "evaluator/profile/counters.h"

#include "evaluator/profile/chain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SECTOR_BYTES = 32, LINE_BYTES = 128, BANKS = 32, BARRIER_CYCLES = 20, BLOCK_START_CYCLES = 300 };

enum { PAGE_SECTORS = 64 };

/* L1 and shared memory are one array, of which about this much can never be shared memory. */
enum { L1_ONLY_BYTES = 28 * 1024 };

/* The last to touch a sector: a warp, and how many sectors it had fetched by then; or 0. */
typedef struct {
    uint32_t warp : 5, fetched : 27;
} Touch;

typedef struct {
    Map pages; /* from a page of a buffer, read or written, to its place in `touches`, plus 1 */
    LIST(Touch) touches;
    uint32_t fetched[MAX_WARPS];
    Map gates; /* from an offset to when its last arrival comes, and to when it last opened */
    Chain chains[];
} BlockCounts;

static Counters *counters_of(Observer *observer) { return (Counters *)observer; }
static Chain *chain_of(const Warp *warp) { return &((BlockCounts *)warp->block->observed)->chains[warp->index]; }

static void begin_block(__attribute__((unused)) Observer *observer, Block *block) {
    block->observed = memory_new(1, sizeof(BlockCounts) + block->warp_count * sizeof(Chain));
    for (uint32_t i = 0; i < block->warp_count; i++) block->warps[i].traced = true;
}

static void end_block(Observer *observer, Block *block) {
    Counters *counters = counters_of(observer);
    BlockCounts *state = block->observed;
    double cycles = 0;
    for (uint32_t i = 0; i < block->warp_count; i++) cycles = fmax(cycles, chain_settle(&state->chains[i], 0));
    cycles += BLOCK_START_CYCLES;
    counters->counts[COUNT_CHAIN_CYCLES] += cycles;
    counters->longest_chain = fmax(counters->longest_chain, cycles);
    counters->blocks++;
    map_free(&state->pages);
    map_free(&state->gates);
    free(state->touches.items);
    free(state);
}

static bool count_step(Observer *observer, Warp *warp, const Op *op, Mask mask) {
    static const CountKind PIPES[UNIT_COUNT] = {
        [UNIT_INT] = COUNT_INT, [UNIT_FP32] = COUNT_FP32, [UNIT_FP64] = COUNT_FP64, [UNIT_SPECIAL] = COUNT_SPECIAL};
    double *counts = counters_of(observer)->counts;
    counts[COUNT_ISSUED] += op->weight;
    if (PIPES[op->unit]) counts[PIPES[op->unit]] += op->weight;
    if (op->unit == UNIT_TENSOR && mask == ALL_LANES) {
        counts[COUNT_TENSOR_FLOPS] += op->tensor_cost;
        counts[COUNT_FLOPS] += op->flops;
    } else if (op->unit != UNIT_TENSOR && op->flops) {
        counts[COUNT_FLOPS] += op->flops * mask_count(mask);
    }
    if (op->kind == OP_COLLECTIVE && op->unit == UNIT_MEMORY) {
        counts[COUNT_SHARED_CYCLES]++;
        counts[COUNT_SHARED_IDEAL]++;
    }
    chain_step(chain_of(warp), op);
    return true;
}

static bool count_barrier(__attribute__((unused)) Observer *observer, Block *block,
                          __attribute__((unused)) uint32_t number, const Mask *arrived) {
    float last = 0;
    for (uint32_t i = 0; i < block->warp_count; i++)
        if (arrived[i]) last = fmaxf(last, chain_settle(chain_of(&block->warps[i]), 0));
    for (uint32_t i = 0; i < block->warp_count; i++)
        if (arrived[i]) chain_settle(chain_of(&block->warps[i]), last + BARRIER_CYCLES);
    return true;
}

static uint64_t *gate_time(Gate gate, bool opened) {
    uint32_t key[2] = {gate.offset, opened};
    return map_insert(&((BlockCounts *)gate.block->observed)->gates, key, sizeof key);
}

static void count_signal(__attribute__((unused)) Observer *observer, Warp *warp, const Op *op,
                         __attribute__((unused)) Mask mask, Gate gate) {
    uint64_t *last = gate_time(gate, false), time = (uint64_t)chain_arrival(chain_of(warp), op);
    if (time > *last) *last = time;
}

static void count_open(__attribute__((unused)) Observer *observer, Gate gate) {
    uint64_t last = *gate_time(gate, false);
    *gate_time(gate, true) = last + BARRIER_CYCLES;
}

static void count_pass(__attribute__((unused)) Observer *observer, Warp *warp, __attribute__((unused)) Mask mask,
                       Gate gate) {
    chain_settle(chain_of(warp), (float)*gate_time(gate, true));
}

/* The distinct values of offset / unit among the lanes. The unit is a power of two. */
static uint32_t distinct(const uint32_t *offsets, Mask mask, uint32_t unit, uint32_t *values) {
    uint32_t count = 0, highest = 0, shift = (uint32_t)__builtin_ctz(unit);
    EACH_LANE_IN(lane, mask) {
        uint32_t value = offsets[lane] >> shift, i = count;
        if (count && value <= highest)
            while (i && values[i - 1] != value) i--;
        else
            i = 0;
        if (!i) values[count++] = value;
        if (value > highest) highest = value;
    }
    return count;
}

/* The passes that the lanes need, if each pass serves one item from each bank. Lanes that share an item share a pass,
 * unless they update it. */
static uint32_t passes(const Access *access, Mask mask, uint32_t width, uint32_t *items) {
    uint32_t values[LANES], depths[BANKS] = {0}, deepest = 0;
    *items = 0;
    if (access->kind == ACCESS_ATOMIC)
        EACH_LANE_IN(lane, mask) values[(*items)++] = access->offsets[lane] / width;
    else
        *items = distinct(access->offsets, mask, width, values);
    for (uint32_t i = 0; i < *items; i++) {
        uint32_t depth = ++depths[values[i] % (LINE_BYTES / width)];
        if (depth > deepest) deepest = depth;
    }
    return deepest;
}

/* Wide accesses are served 128 bytes' worth of lanes at a time; two such groups share a pass if they fit in one. */
static void count_shared(double *counts, const Access *access) {
    uint32_t width = access->bytes < 4 ? 4 : access->bytes, lanes = LINE_BYTES / width, items;
    if (width == 4) {
        counts[COUNT_SHARED_CYCLES] += passes(access, access->mask, width, &items);
        counts[COUNT_SHARED_IDEAL]++;
        return;
    }
    for (uint32_t first = 0; first < LANES; first += 2 * lanes) {
        Mask low = access->mask & ((1U << lanes) - 1) << first, high = access->mask & ((1U << lanes) - 1)
                                                                                          << (first + lanes);
        uint32_t together = passes(access, low | high, width, &items);
        counts[COUNT_SHARED_IDEAL] += ceil((double)items / lanes);
        counts[COUNT_SHARED_CYCLES] +=
            together <= 1 ? together : passes(access, low, width, &items) + passes(access, high, width, &items);
    }
}

static Footprint *footprint_of(Counters *counters, const Allocation *allocation) {
    for (size_t i = 0; i < counters->footprints.count; i++)
        if (counters->footprints.items[i].buffer == allocation->buffer) return &counters->footprints.items[i];
    return LIST_APPEND(counters->footprints, (Footprint){.buffer = allocation->buffer, .size = allocation->bytes});
}

/* Sectors of one request: those new to the block, and those that have left each cache since it touched them. */
typedef struct {
    double fresh, left_l1, left_l2;
} Misses;

static Touch *find_page(BlockCounts *state, const Access *access, uint32_t page) {
    uint64_t key = address_make(access->buffer->allocation.buffer, (int64_t)access->start) + (uint64_t)page * 2 +
                   (access->kind != ACCESS_READ);
    uint64_t *place = map_insert(&state->pages, &key, sizeof key);
    if (!*place) {
        *place = state->touches.count + 1;
        for (size_t i = 0; i < PAGE_SECTORS; i++) LIST_APPEND(state->touches, (Touch){0});
    }
    return &state->touches.items[*place - 1];
}

/* Replacement is not strictly by age, so misses set in gradually around a cache's size. */
static double evicted(double distance, double reach) {
    return distance < reach / 2 ? 0 : fmin(1, distance / reach - 0.5);
}

/* The warps of a block run side by side, so a sector that another has touched is a hit. One that the same warp comes
 * back to is a hit unless it, and the others like it, have fetched a cache's worth since. */
static Misses touch_sectors(const Counters *counters, const Access *access, const uint32_t *sectors, uint32_t count) {
    BlockCounts *state = access->warp->block->observed;
    uint32_t warp = access->warp->index, *fetched = &state->fetched[warp];
    Touch *page = NULL;
    Misses misses = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (!page || sectors[i] / PAGE_SECTORS != sectors[i - 1] / PAGE_SECTORS)
            page = find_page(state, access, sectors[i] / PAGE_SECTORS);
        Touch *touch = &page[sectors[i] % PAGE_SECTORS];
        double distance = touch->fetched && touch->warp == warp ? *fetched - touch->fetched : 0;
        double left_l1 = evicted(distance, counters->l1_reach);
        misses.fresh += !touch->fetched;
        misses.left_l1 += left_l1;
        misses.left_l2 += evicted(distance, counters->l2_reach);
        *fetched += !touch->fetched || left_l1 > 0 || !*fetched;
        *touch = (Touch){warp, *fetched};
    }
    return misses;
}

static void count_atomics(Counters *counters, const Access *access) {
    uint32_t block = (uint32_t)access->warp->block->number + 1;
    EACH_LANE_IN(lane, access->mask) {
        Address address =
            address_make(access->buffer->allocation.buffer, (int64_t)(access->start + access->offsets[lane]));
        uint64_t *entry = map_insert(&counters->atomics, &address, sizeof address);
        uint32_t first_block = *entry ? (uint32_t)(*entry >> 32) : block, updates = (uint32_t)*entry + 1;
        *entry = (uint64_t)first_block << 32 | updates;
        if (first_block != block)
            counters->counts[COUNT_HOT_ATOMICS] = fmax(counters->counts[COUNT_HOT_ATOMICS], updates);
    }
}

static void count_global(Counters *counters, const Access *access) {
    double *counts = counters->counts;
    uint32_t sectors[LANES], lines[LANES], count = distinct(access->offsets, access->mask, SECTOR_BYTES, sectors);
    Misses misses = touch_sectors(counters, access, sectors, count);
    double bytes = mask_count(access->mask) * access->bytes;
    counts[COUNT_SECTORS] += count;
    counts[COUNT_SECTORS_IDEAL] += fmin(count, ceil(bytes / SECTOR_BYTES));
    if (access->agent == AGENT_THREAD)
        counts[COUNT_L1_CYCLES] += distinct(sectors, (Mask)((1ULL << count) - 1), LINE_BYTES / SECTOR_BYTES, lines);

    Footprint *footprint = footprint_of(counters, &access->buffer->allocation);
    bool reads = access->kind == ACCESS_READ;
    if (access->agent == AGENT_THREAD && access->kind != ACCESS_ATOMIC) {
        counts[reads ? COUNT_LOADS : COUNT_STORES]++;
        counts[reads ? COUNT_LOAD_SECTORS : COUNT_STORE_SECTORS] += count;
    }
    *(reads ? &footprint->read : &footprint->written) += misses.fresh * SECTOR_BYTES;
    if (reads) footprint->read_again += misses.left_l2 * SECTOR_BYTES;
    double to_l2 = !reads || access->op->memory.bypasses_l1              ? count
                   : (double)footprint->size <= counters->resident_bytes ? 0
                                                                         : misses.fresh + misses.left_l1;
    counts[COUNT_L2_SECTORS] += to_l2;
    if (to_l2 > 0) chain_miss(chain_of(access->warp), access->op);
    if (access->kind == ACCESS_ATOMIC && access->agent == AGENT_THREAD) count_atomics(counters, access);
}

static bool count_access(Observer *observer, const Access *access) {
    Counters *counters = counters_of(observer);
    if ((access->op->unit != UNIT_MEMORY && access->agent != AGENT_TENSOR) || access->kind == ACCESS_ASYNC_FINISH)
        return true;
    if (access->space == PTX_SHARED)
        count_shared(counters->counts, access);
    else if (access->space == PTX_GLOBAL)
        count_global(counters, access);
    else /* local memory is interleaved by word, so it always coalesces */
        counters->counts[COUNT_L1_CYCLES] += ceil(access->bytes / 4.0);
    return true;
}

void counters_init(Counters *counters, const Hardware *hardware, const Launch *launch, const Resources *resources) {
    *counters = (Counters){.observer = {.block_begin = begin_block,
                                        .block_end = end_block,
                                        .step = count_step,
                                        .access = count_access,
                                        .barrier = count_barrier,
                                        .signal = count_signal,
                                        .open = count_open,
                                        .pass = count_pass}};
    double blocks = fmin((double)launch_blocks(launch), launch->resident_blocks), per_sm = ceil(blocks / hardware->sms);
    double warps = ceil(launch_threads(launch) / (double)LANES);
    double l1_bytes =
        hardware->shared_per_sm + L1_ONLY_BYTES - per_sm * (resources->shared_bytes + (double)launch->dynamic_shared);
    counters->l1_reach = l1_bytes / (SECTOR_BYTES * per_sm * warps);
    counters->l2_reach = hardware->l2_bytes / (SECTOR_BYTES * blocks * warps);
    counters->resident_bytes = launch_blocks(launch) >= 4 * (uint64_t)hardware->sms ? l1_bytes / 8 : 0;
}

void counters_free(Counters *counters) {
    free(counters->footprints.items);
    map_free(&counters->atomics);
}

void counters_scale(Counters *counters, uint64_t blocks) {
    double factor = (double)blocks / (double)counters->blocks;
    for (size_t i = 0; i < COUNT_KINDS; i++) counters->counts[i] *= factor;
    for (size_t i = 0; i < counters->footprints.count; i++) {
        counters->footprints.items[i].read *= factor;
        counters->footprints.items[i].written *= factor;
        counters->footprints.items[i].read_again *= factor;
    }
    counters->blocks = blocks;
}
