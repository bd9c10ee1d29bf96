/* A sparse vector clock: for some threads, warps and blocks, a time before which all of their accesses are ordered.
 * Clocks are immutable and shared by reference count; NULL is the empty one. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Values of `who` past a block's threads. */
enum { CLOCK_WARPS = 1024, CLOCK_WHOLE_BLOCK = CLOCK_WARPS + 32 };

typedef struct {
    uint32_t block, who, time;
} Tick;

typedef struct Clock Clock;

/* Makes `*clock` the later of itself and `other`, entry by entry. */
void clock_join(Clock **clock, Clock *other);
/* Likewise with loose entries, which it sorts. */
void clock_add(Clock **clock, Tick *ticks, size_t count);
void clock_drop(Clock **clock);

/* The latest time that the clock has for a thread, its warp or its block. */
uint32_t clock_time(const Clock *clock, uint32_t block, uint32_t thread);
