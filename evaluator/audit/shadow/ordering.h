/* Happens-before among the threads of a launch (PTX ISA, chapter 8), whatever order the emulator ran them in.
 *
 * One counter ticks at every synchronisation, and an access is stamped with it. Barriers and __syncwarp, which are
 * nearly all that kernels use, then need only a time for each block and each warp. Vector clocks appear with the first
 * fence, acquire or named barrier. */
#pragma once

#include "common/map.h"
#include "evaluator/audit/shadow/clock.h"
#include "evaluator/emulator/access.h"

typedef struct {
    uint32_t time; /* 0 for no access */
    uint32_t block;
    uint32_t thread : 10;
    uint32_t silent : 1; /* a store of the value that was there already */
    uint32_t op : 21;
} Stamp;

/* The time of an asynchronous copy that has not been waited for: nothing is ordered after it. */
#define STAMP_IN_FLIGHT UINT32_MAX

typedef struct {
    uint32_t all;                 /* when the whole warp last met */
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
    uint32_t barrier_time;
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

/* The slow part of ordering_holds. With `uncached`, having observed the release is enough. */
bool ordering_by_clocks(const BlockOrder *order, const Stamp *earlier, uint32_t thread, bool uncached);

static inline bool lanes_ordered(const LaneOrder *lanes, const Stamp *earlier, uint32_t thread) {
    return earlier->time < lanes->all || earlier->time < lanes->pairs[thread % LANES][earlier->thread % LANES];
}

/* Whether an access of this launch happens before what a thread does now. */
static inline bool ordering_holds(const BlockOrder *order, const Stamp *earlier, bool was_read, const Stamp *now,
                                  bool uncached) {
    if (earlier->block == now->block) {
        if (earlier->time < order->barrier_time) return true;
        if (earlier->thread == now->thread) return earlier->time != STAMP_IN_FLIGHT;
        uint32_t warp = now->thread / LANES;
        if (earlier->thread / LANES == warp &&
            (lanes_ordered(&order->warps[warp].accesses, earlier, now->thread) ||
             (was_read && lanes_ordered(&order->warps[warp].reads, earlier, now->thread))))
            return true;
    }
    return order->threads && ordering_by_clocks(order, earlier, now->thread, uncached);
}
