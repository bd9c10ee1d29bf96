/* Happens-before among the threads of a launch (PTX ISA, chapter 8), whatever order the emulator ran them in.
 *
 * One counter ticks at every synchronisation, and an access is stamped with it. Barriers and __syncwarp, which are
 * nearly all that kernels use, then need only a time for each block and each warp. Vector clocks appear with the first
 * fence, acquire, named barrier or mbarrier. The copy engine and the tensor cores are agents that no barrier waits for:
 * only a clock can order anything after them. */
#pragma once

#include "common/map.h"
#include "evaluator/audit/shadow/clock.h"
#include "evaluator/emulator/access.h"

typedef struct {
    uint32_t time; /* 0 for no access */
    uint32_t block : 31;
    uint32_t silent : 1; /* a store of the value that was there already */
    uint32_t who : 12;
    uint32_t op : 20;
} Stamp;

static inline uint32_t stamp_block(const Block *block) { return block->number & INT32_MAX; }

static inline bool stamps_share_warp(const Stamp *a, const Stamp *b) {
    return a->block == b->block && (who_is_thread(a->who) ? a->who / LANES == b->who / LANES : a->who == b->who);
}

static inline int stamps_distance(const Stamp *a, const Stamp *b) {
    return a->block != b->block ? 2 : !stamps_share_warp(a, b);
}

/* The time of an asynchronous copy that has not been waited for: nothing is ordered after it. */
#define STAMP_IN_FLIGHT UINT32_MAX

typedef struct {
    uint32_t all;                 /* when the whole warp last met */
    uint32_t latest_pair;         /* when only some of it last met */
    uint32_t pairs[LANES][LANES]; /* [a][b]: what b did before this is ordered before a */
} LaneOrder;

typedef enum {
    VIEW_KNOWN,          /* ordered before the thread */
    VIEW_SEEN_BLOCK,     /* released by its own block and observed, so that any fence acquires it */
    VIEW_SEEN_DEVICE,    /* released to the device and observed */
    VIEW_RELEASED_BLOCK, /* what the thread's next strong write publishes, to each scope */
    VIEW_RELEASED_DEVICE,
    VIEW_PARTS,
} ViewPart;

typedef struct {
    Clock *parts[VIEW_PARTS];
    uint32_t fenced[2]; /* by Scope: when a thread last fenced its own accesses */
} View;

typedef struct {
    View brought; /* by all who have arrived */
    View opened;  /* likewise, when its last phase completed */
} GateOrder;

enum { GROUPS_KEPT = 16 };

/* When a thread last closed its bulk groups, or a warp its groups of products. */
typedef struct {
    uint32_t count, times[GROUPS_KEPT];
} Groups;

typedef struct {
    uint32_t barrier_time;
    uint32_t proxy_time; /* of the last fence.proxy.async of any of its threads */
    struct {
        LaneOrder accesses;
        LaneOrder reads; /* a shuffle or a vote waits for earlier loads, but orders no stores */
    } warps[MAX_WARPS];
    View everyone;
    View *threads; /* NULL until one is needed */
    struct {
        View brought;
        Mask passing[MAX_WARPS]; /* lanes that arrived without waiting */
    } barriers[BARRIERS];
    Map gate_numbers; /* from an offset to an index into `gates`, plus 1 */
    LIST(GateOrder) gates;
    Groups *groups; /* for each thread, then each warp; NULL until one is needed */
} BlockOrder;

typedef struct {
    Clock *device, *block; /* released to each scope */
    uint32_t writer;       /* the block that `block` is for */
} Release;

/* A zeroed Ordering is ready for ordering_begin_launch. */
typedef struct {
    uint32_t now;
    Map locations; /* from an address to an index into `releases`, plus 1 */
    LIST(Release) releases;
} Ordering;

void ordering_begin_launch(Ordering *ordering);
void ordering_end_launch(Ordering *ordering);
/* A BlockOrder starts zeroed, and may then serve one block after another. */
void ordering_begin_block(Ordering *ordering, BlockOrder *order);
void ordering_end_block(BlockOrder *order, const Block *block);

void ordering_arrive(Ordering *ordering, BlockOrder *order, const Warp *warp, uint32_t number, Mask mask);
void ordering_barrier(Ordering *ordering, BlockOrder *order, const Block *block, uint32_t number, const Mask *arrived);
void ordering_meet(Ordering *ordering, BlockOrder *order, const Warp *warp, Mask lanes, bool only_reads);
void ordering_fence(Ordering *ordering, BlockOrder *order, const Warp *warp, Mask mask, const MemoryForm *form);
/* Acquires and releases through the locations of a volatile, relaxed, acquire or release access, or an atomic. */
void ordering_strong_access(Ordering *ordering, BlockOrder *order, const Access *access);

/* gates.c. `home` is the order of the gate's block. */
/* The agent that stamps the copies which report to a gate. */
uint32_t ordering_gate_agent(BlockOrder *home, Gate gate);
void ordering_signal(Ordering *ordering, BlockOrder *order, const Warp *warp, Mask mask, BlockOrder *home, Gate gate);
void ordering_open(Ordering *ordering, BlockOrder *home, Gate gate);
void ordering_pass(BlockOrder *order, const Warp *warp, Mask mask, BlockOrder *home, Gate gate);
void ordering_commit(Ordering *ordering, BlockOrder *order, const Warp *warp, Mask mask, Agent agent);
void ordering_drain(BlockOrder *order, const Warp *warp, Mask mask, Agent agent, uint32_t spared, bool only_reads);
void ordering_drop_gates(BlockOrder *order);

/* All that any thread of the block has learned from a clock. The caller drops it. */
Clock *ordering_known_to_any(const BlockOrder *order, const Block *block);
/* Whether a thread has synchronised with another block, however indirectly. */
bool ordering_knows_of(const BlockOrder *order, uint32_t thread, const Block *other);

typedef struct {
    const Clock *known;
    uint64_t key;
    uint32_t time;
} Answer;

/* A thread that is about to touch memory, or to have an agent do so. The lanes of an access mostly share a clock and
 * ask it about the same few others, so the last answers are kept. */
typedef struct {
    const BlockOrder *order;
    uint32_t block, thread;
    bool uncached; /* then having observed a release is enough */
    Answer answers[4];
} Viewpoint;

/* The slow part of ordering_holds. */
bool ordering_by_clocks(Viewpoint *from, const Stamp *earlier, bool was_read);

static inline bool lanes_ordered(const LaneOrder *lanes, const Stamp *earlier, uint32_t thread) {
    return earlier->time < lanes->all || earlier->time < lanes->pairs[thread % LANES][earlier->who % LANES];
}

/* Whether an access of this launch happens before what a thread does now. */
static inline bool ordering_holds(Viewpoint *from, const Stamp *earlier, bool was_read) {
    const BlockOrder *order = from->order;
    if (earlier->block == from->block && who_is_thread(earlier->who)) {
        if (earlier->time < order->barrier_time) return true;
        if (earlier->who == from->thread) return earlier->time != STAMP_IN_FLIGHT;
        uint32_t warp = from->thread / LANES;
        if (earlier->who / LANES == warp &&
            (lanes_ordered(&order->warps[warp].accesses, earlier, from->thread) ||
             (was_read && lanes_ordered(&order->warps[warp].reads, earlier, from->thread))))
            return true;
    }
    return order->threads && ordering_by_clocks(from, earlier, was_read);
}
