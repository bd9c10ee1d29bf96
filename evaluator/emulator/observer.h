/* How counters and shadow state attach to the emulator. An observer embeds this struct and sets the hooks that it
 * needs. A hook that returns false has filled the block's fault, and ends the launch. */
#pragma once

#include "evaluator/emulator/access.h"

typedef struct Observer Observer;

struct Observer {
    /* A buffer is new, or gone, or the host has written `bytes` of it, perhaps by copying from `from`. */
    void (*allocate)(Observer *observer, const Allocation *allocation);
    void (*release)(Observer *observer, uint32_t buffer);
    void (*host_write)(Observer *observer, Address to, Address from, uint64_t bytes);

    void (*launch_begin)(Observer *observer, const Grid *grid);
    void (*launch_end)(Observer *observer, const Grid *grid);
    void (*block_begin)(Observer *observer, Block *block);
    /* Also for a block that a fault cuts short. */
    void (*block_end)(Observer *observer, Block *block);

    /* Before each op, for a warp whose `traced` is set. `mask` has the guard applied, and may be empty. */
    bool (*step)(Observer *observer, Warp *warp, const Op *op, Mask mask);
    /* After the bounds check, and before the bytes move. */
    bool (*access)(Observer *observer, const Access *access);
    /* The lanes in `arrived`, a mask for each warp, have all reached a barrier, and are released. */
    bool (*barrier)(Observer *observer, Block *block, uint32_t number, const Mask *arrived);
    /* Lanes reach a barrier and go on without waiting. */
    void (*arrive)(Observer *observer, Warp *warp, uint32_t number, Mask mask);
    /* Lanes arrive at a gate, or a copy of theirs does; a phase of it completes; lanes find that it has. */
    void (*signal)(Observer *observer, Warp *warp, const Op *op, Mask mask, Gate gate);
    void (*open)(Observer *observer, Gate gate);
    void (*pass)(Observer *observer, Warp *warp, Mask mask, Gate gate);
    /* Lanes close their open group of AGENT_GROUP or AGENT_TENSOR; they have waited for all but the newest `spared`. */
    void (*commit)(Observer *observer, Warp *warp, Mask mask, Agent agent);
    void (*drain)(Observer *observer, Warp *warp, Mask mask, Agent agent, uint32_t spared, bool only_reads);
    /* A call or a return copies bytes within each lane's local memory. */
    void (*stack_copy)(Observer *observer, Warp *warp, Mask mask, uint32_t to, uint32_t from, uint32_t bytes);
    /* The lanes in `mask` finish a collective. For a shuffle, `sources` gives the lane that each one read. */
    bool (*collective)(Observer *observer, Warp *warp, const Op *op, Mask mask, const uint32_t *sources);
    /* The op's result is a register that nothing has written. */
    void (*undefined)(Observer *observer, Warp *warp, const Op *op, Mask mask);
    void (*fence)(Observer *observer, Warp *warp, const Op *op, Mask mask);
};

/* Calls a hook that returns bool, if there is one. */
#define OBSERVE(grid, hook, ...)                                                                                       \
    (!(grid)->observer || !(grid)->observer->hook || (grid)->observer->hook((grid)->observer, __VA_ARGS__))
/* Likewise, for a hook that returns nothing. */
#define NOTIFY(grid, hook, ...)                                                                                        \
    ((grid)->observer && (grid)->observer->hook ? (grid)->observer->hook((grid)->observer, __VA_ARGS__) : (void)0)
