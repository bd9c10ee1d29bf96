/* A warp's critical path, in cycles. Within a basic block an op starts when its inputs are ready, since the assembler
 * schedules freely there; the next block starts when every op of this one has. Private to profile/. */
#pragma once

#include "evaluator/emulator/machine.h"

enum { CHAIN_SLOTS = 1024, CHAIN_GROUPS = 16 };

typedef struct {
    float ready[CHAIN_SLOTS];   /* by register */
    float groups[CHAIN_GROUPS]; /* when each recent group of asynchronous copies lands */
    uint32_t committed;
    float block_start, latest_start, issued;
    float current; /* the start of the op that is running */
} Chain;

void chain_step(Chain *chain, const Op *op);
/* The running op has gone to L2 or beyond. */
void chain_miss(Chain *chain, const Op *op);
/* When the running op's arrival at a gate takes effect: after its own copy, or any that the warp has in flight. */
float chain_arrival(Chain *chain, const Op *op);
/* Ends the basic block, no earlier than `time`, and gives the time. */
float chain_settle(Chain *chain, float time);
