/* A sparse vector clock: for some threads, agents, warps and blocks, a time before which all of their accesses are
 * ordered. Clocks are immutable and shared by reference count; NULL is the empty one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Values of `who` past a block's threads. The agents come first: an access is stamped with one of them or a thread. */
enum {
    WHO_BULK_READS = 1024,  /* plus a thread: the copy engine, reading for its bulk groups */
    WHO_BULK_WRITES = 2048, /* likewise */
    WHO_PRODUCTS = 3072,    /* plus a warp: the tensor cores */
    WHO_GATES = 3104,       /* plus a number for an mbarrier: the copies that report to it */
    WHO_AGENTS_END = 4096,
    WHO_WARPS = WHO_AGENTS_END,      /* plus a warp: all of its threads */
    WHO_WARP_READS = WHO_WARPS + 32, /* likewise, but only their reads */
    WHO_BLOCK = WHO_WARP_READS + 32, /* all of its threads */
};

static inline bool who_is_thread(uint32_t who) { return who < WHO_BULK_READS; }

typedef struct {
    uint32_t block, who, time;
} Tick;

typedef struct Clock Clock;

/* Makes `*clock` the later of itself and `other`, entry by entry. */
void clock_join(Clock **clock, Clock *other);
/* Likewise with loose entries, which it sorts. */
void clock_add(Clock **clock, Tick *ticks, size_t count);
void clock_assign(Clock **clock, Clock *other);
void clock_drop(Clock **clock);

/* The latest time that the clock has for an agent; or for a thread, its warp or its block. */
uint32_t clock_time(const Clock *clock, uint32_t block, uint32_t who, bool of_read);
/* Whether it has a time for anything in that block. */
bool clock_knows_of(const Clock *clock, uint32_t block);
