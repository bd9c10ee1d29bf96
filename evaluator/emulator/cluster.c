/* The turns that the warps of a cluster take, and what to say when none can go on. */
#include "evaluator/emulator/observer.h"

#include <inttypes.h>
#include <stdlib.h>

/* How long a cluster runs before the grid checks the budget. */
enum { CLUSTER_SLICE_OPS = 1 << 16 };

/* No other cluster can open an mbarrier, so one whose warps only poll theirs is stalled. A wait may give up after a
 * count of its own, so they get this many short rounds. */
enum { STALLED_ROUNDS = 1 << 12, STALLED_OPS_PER_WARP = 256 };

// NOLINTBEGIN(bugprone-macro-parentheses): `warp` is being declared.
#define EACH_WARP(warp, cluster)                                                                                       \
    for (Block *const *block_ = (cluster)->blocks; block_ < (cluster)->blocks + (cluster)->size; block_++)             \
        for (Warp *warp = (*block_)->warps, *end_ = warp + (*block_)->warp_count; warp < end_; warp++)
// NOLINTEND(bugprone-macro-parentheses)

Cluster *cluster_new(Grid *grid, Fault *fault) {
    Cluster *cluster = memory_new(1, sizeof *cluster);
    cluster->size = launch_cluster_size(grid->launch);
    for (uint32_t rank = 0; rank < cluster->size; rank++) cluster->blocks[rank] = block_new(cluster, rank, grid, fault);
    return cluster;
}

void cluster_free(Cluster *cluster) {
    for (uint32_t rank = 0; rank < cluster->size; rank++) block_free(cluster->blocks[rank]);
    free(cluster);
}

void cluster_start(Cluster *cluster, uint64_t number) {
    cluster->executed = 0;
    for (uint32_t rank = 0; rank < cluster->size; rank++)
        block_start(cluster->blocks[rank], launch_block_in(cluster->blocks[rank]->grid->launch, number, rank));
}

void cluster_end(Cluster *cluster) {
    for (uint32_t rank = 0; rank < cluster->size; rank++)
        NOTIFY(cluster->blocks[rank]->grid, block_end, cluster->blocks[rank]);
}

bool cluster_is_live(const Cluster *cluster) {
    for (uint32_t rank = 0; rank < cluster->size; rank++)
        if (cluster->blocks[rank]->live_warps) return true;
    return false;
}

/* False if no strand waits for that. */
static bool blame(const Cluster *cluster, Wait wait, FaultKind kind, const char *message) {
    EACH_WARP(warp, cluster) {
        for (const Strand *strand = warp->strands; strand < warp->strands + warp->strand_count; strand++) {
            if (!strand->mask || strand->wait != wait) continue;
            warp_fault(warp, &warp->block->grid->program->ops[strand->pc], mask_first(strand->mask), kind, "%s",
                       message);
            return true;
        }
    }
    return false;
}

static const struct {
    Wait wait;
    FaultKind kind;
    const char *message;
} DEADLOCKS[] = {
    {WAIT_REGISTERS, FAULT_HANG,
     "this setmaxnreg waits for registers that never come free: the block's warps ask for more in all than it was "
     "launched with"},
    {WAIT_MEMBERS, FAULT_BARRIER_DIVERGENCE,
     "lanes named in the mask of this warp-level operation never reach it; they wait elsewhere"},
    {WAIT_CONVERGE, FAULT_BARRIER_DIVERGENCE,
     "all 32 lanes of a warp must run this instruction together, and some never reach it"},
    {WAIT_WARPGROUP, FAULT_BARRIER_DIVERGENCE,
     "all four warps of a warpgroup must run each wgmma, and some never commit the group that this waits for"},
    {WAIT_BARRIER, FAULT_BARRIER_DIVERGENCE, "not all of the threads that this barrier waits for ever reach it"},
    {WAIT_CLUSTER, FAULT_BARRIER_DIVERGENCE, "not all of the cluster's live threads ever arrive at its barrier"},
};

static Run report_deadlock(const Cluster *cluster) {
    for (size_t i = 0; i < COUNT_OF(DEADLOCKS); i++)
        if (blame(cluster, DEADLOCKS[i].wait, DEADLOCKS[i].kind, DEADLOCKS[i].message)) break;
    return RUN_FAULT;
}

/* In a stalled pipeline everyone waits, so the likeliest cause is looked for first. */
static bool blame_pipeline(const Cluster *cluster) {
    if (blame(cluster, DEADLOCKS[0].wait, DEADLOCKS[0].kind, DEADLOCKS[0].message)) return true;
    for (int for_bytes = 1; for_bytes >= 0; for_bytes--) {
        EACH_WARP(warp, cluster) {
            if (warp->live && mbarrier_report_hang(warp, for_bytes)) return true;
        }
    }
    return false;
}

void cluster_report_hang(const Cluster *cluster, bool stuck) {
    const Block *block = cluster->blocks[0];
    if (stuck && blame_pipeline(cluster)) return;
    Fault cause;
    if (stuck)
        fault_write(&cause, FAULT_HANG, 0, "this loop waits for a value in memory that no running thread writes");
    else
        fault_write(&cause, FAULT_HANG, 0, "this loop had not ended after %" PRIu64 " million warp instructions",
                    block->grid->instruction_budget / 1000000);
    for (Wait wait = WAIT_NONE; !blame(cluster, wait, FAULT_HANG, cause.message); wait++) {
    }
}

Run cluster_run(Cluster *cluster, uint64_t *executed) {
    uint64_t start = *executed;
    uint64_t short_round = (uint64_t)STALLED_OPS_PER_WARP * cluster->size * cluster->blocks[0]->warp_count;
    uint32_t stalled = 0;
    bool advanced = false;
    while (cluster_is_live(cluster)) {
        if (!stalled && *executed - start > CLUSTER_SLICE_OPS) return RUN_SLICE;
        uint64_t round_start = *executed;
        bool worked = false, polling = false;
        cluster->progressed = cluster->polled_gate = cluster->polled_memory = false;
        EACH_WARP(warp, cluster) {
            uint64_t before = *executed;
            Run run = warp->live ? warp_run(warp, executed) : RUN_DONE;
            if (run == RUN_FAULT) return run;
            polling |= run == RUN_POLLING || run == RUN_STUCK;
            worked |= cluster->progressed || ((run == RUN_DONE || run == RUN_SLICE) && *executed != before);
            advanced |= worked || run == RUN_POLLING;
        }
        bool stalls =
            !worked && cluster->polled_gate && !cluster->polled_memory && *executed - round_start < short_round;
        stalled = stalls ? stalled + 1 : 0;
        if (stalled == STALLED_ROUNDS) {
            cluster_report_hang(cluster, true);
            return RUN_FAULT;
        }
        if (worked || stalls) continue;
        return !polling ? report_deadlock(cluster) : advanced ? RUN_POLLING : RUN_STUCK;
    }
    return RUN_DONE;
}
