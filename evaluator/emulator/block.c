/* A block's life: its memory, its start, and the turns that its warps take. */
#include "evaluator/emulator/observer.h"
#include "evaluator/emulator/specials.h"

#include <stdlib.h>
#include <string.h>

/* How long a block runs before the grid checks the budget. */
enum { BLOCK_SLICE_OPS = 1 << 16 };

static const Routine *entry_routine(const Program *program) {
    return &program->routines[program->entry - program->module->functions];
}

static void *aligned(size_t bytes) {
    void *memory = aligned_alloc(REGISTER_ALIGNMENT, (bytes + REGISTER_ALIGNMENT) & -REGISTER_ALIGNMENT);
    if (!memory) memory_exhausted();
    return memory;
}

Block *block_new(Grid *grid, Fault *fault) {
    const Program *program = grid->program;
    Block *block = memory_new(1, sizeof *block);
    block->grid = grid;
    block->fault = fault;
    block->shared_bytes = program->shared[0].offset + grid->launch->dynamic_shared;
    block->shared = aligned(block->shared_bytes);
    block->warp_count = (launch_threads(grid->launch) + LANES - 1) / LANES;
    block->warps = memory_new(block->warp_count, sizeof *block->warps);
    for (uint32_t i = 0; i < block->warp_count; i++) {
        Warp *warp = &block->warps[i];
        warp->block = block;
        warp->path = program->path;
        warp->index = i;
        warp->banks.base[BANK_SPECIAL] = warp->specials = aligned(special_count() * NARROW_BYTES);
        warp->banks.base[BANK_CONSTANT] = warp->banks.base[BANK_WIDE_CONSTANT] = program->constants;
        warp_reserve(warp, entry_routine(program)->frame);
        specials_fill(warp, true);
    }
    return block;
}

void block_free(Block *block) {
    for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        for (size_t i = 0; i < warp->copies.count; i++) free(warp->copies.items[i]);
        free(warp->copies.items);
        free(warp->narrow);
        free(warp->wide);
        free(warp->local);
        free(warp->specials);
    }
    free(block->warps);
    free(block->shared);
    free(block);
}

/* `solve` is a function, so it finds its parameters in its frame. */
static void pass_parameters(const Warp *warp, const Program *program, const Launch *launch) {
    const PtxFunction *entry = program->entry;
    size_t offset = 0;
    for (size_t i = entry->result_count; i < entry->result_count + entry->parameter_count; i++) {
        size_t bytes = entry->slots[i].bytes;
        if (offset + bytes > launch->parameter_bytes) return;
        memcpy(warp->local + entry_routine(program)->slot_offsets[i], launch->parameters + offset, bytes);
        offset += bytes;
    }
}

static void start_warp(Warp *warp) {
    const Grid *grid = warp->block->grid;
    const Routine *routine = entry_routine(grid->program);
    uint32_t threads = launch_threads(grid->launch) - warp->index * LANES;
    warp->live = threads < LANES ? (1U << threads) - 1 : ALL_LANES;
    warp->strands[0] = (Strand){.mask = warp->live, .pc = routine->entry, .local_end = routine->frame.local};
    warp->strand_count = 1;
    warp->traced = false;
    warp->digest = warp->digest_before = warp->digest_at_yield = 0;
    warp->polled = false;
    warp->polls = warp->turns_given = 0;
    if (warp->capacity.local) memset(warp->local, DEVICE_POISON, (size_t)warp->capacity.local * LANES);
    if (!grid->program->entry->is_kernel) pass_parameters(warp, grid->program, grid->launch);
    specials_fill(warp, false);
}

void block_start(Block *block, uint64_t number) {
    const uint32_t *extents = block->grid->launch->grid;
    block->number = number;
    block->executed = 0;
    block->index[0] = (uint32_t)(number % extents[0]);
    block->index[1] = (uint32_t)(number / extents[0] % extents[1]);
    block->index[2] = (uint32_t)(number / extents[0] / extents[1]);
    block->live_warps = block->warp_count;
    for (Barrier *barrier = block->barriers; barrier < block->barriers + BARRIERS; barrier++)
        if (barrier->first) *barrier = (Barrier){0};
    memset(block->shared, DEVICE_POISON, block->shared_bytes);
    for (uint32_t i = 0; i < block->warp_count; i++) start_warp(&block->warps[i]);
    NOTIFY(block->grid, block_begin, block);
}

static const Strand *find_strand(const Block *block, Wait wait, const Warp **found) {
    for (const Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        for (const Strand *strand = warp->strands; strand < warp->strands + warp->strand_count; strand++) {
            if (!strand->mask || strand->wait != wait) continue;
            *found = warp;
            return strand;
        }
    }
    return NULL;
}

const Op *block_position(const Block *block, const Warp **warp, uint32_t *lane) {
    const Strand *strand = NULL;
    for (Wait wait = WAIT_NONE; !strand; wait++) strand = find_strand(block, wait, warp);
    *lane = mask_first(strand->mask);
    return &block->grid->program->ops[strand->pc];
}

static Run report_deadlock(const Block *block) {
    static const struct {
        Wait wait;
        const char *message;
    } CAUSES[] = {
        {WAIT_MEMBERS, "lanes named in the mask of this warp-level operation never reach it; they wait elsewhere"},
        {WAIT_CONVERGE, "all 32 lanes of a warp must run this instruction together, and some never reach it"},
        {WAIT_BARRIER, "not all of the threads that this barrier waits for ever reach it"},
    };
    for (size_t i = 0; i < COUNT_OF(CAUSES); i++) {
        const Warp *warp;
        const Strand *strand = find_strand(block, CAUSES[i].wait, &warp);
        if (!strand) continue;
        const Op *op = &block->grid->program->ops[strand->pc];
        warp_fault(warp, op, mask_first(strand->mask), FAULT_BARRIER_DIVERGENCE, "%s", CAUSES[i].message);
        break;
    }
    return RUN_FAULT;
}

Run block_run(Block *block, uint64_t *executed) {
    uint64_t start = *executed;
    bool advanced = false;
    while (block->live_warps) {
        if (*executed - start > BLOCK_SLICE_OPS) return RUN_SLICE;
        bool worked = false, polling = false;
        for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
            uint64_t before = *executed;
            Run run = warp->live ? warp_run(warp, executed) : RUN_DONE;
            if (run == RUN_FAULT) return run;
            polling |= run == RUN_POLLING || run == RUN_STUCK;
            worked |= (run == RUN_DONE || run == RUN_SLICE) && *executed != before;
            advanced |= worked || run == RUN_POLLING;
        }
        if (worked) continue;
        return !polling ? report_deadlock(block) : advanced ? RUN_POLLING : RUN_STUCK;
    }
    return RUN_DONE;
}
