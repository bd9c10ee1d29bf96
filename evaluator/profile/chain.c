#include "evaluator/profile/chain.h"

/* Cycles from issue to result: round figures for Volta to Hopper. A miss is between L2's latency and DRAM's. */
static const float LATENCIES[UNIT_COUNT] = {
    [UNIT_INT] = 4, [UNIT_FP32] = 4, [UNIT_FP64] = 8, [UNIT_SPECIAL] = 18, [UNIT_MEMORY] = 30, [UNIT_TENSOR] = 32};
enum { MISS_LATENCY = 500, BRANCH_LATENCY = 8 };

static inline float later(float a, float b) { return a > b ? a : b; }

static inline float *slot(Chain *chain, Reg reg) {
    return &chain->ready[(reg / NARROW_BYTES + (reg_is_wide(reg) ? 1 + CHAIN_SLOTS / 2 : 0)) % CHAIN_SLOTS];
}

float chain_settle(Chain *chain, float time) {
    chain->block_start = later(later(time, chain->latest_start), chain->block_start + chain->issued);
    chain->issued = 0;
    return chain->block_start;
}

void chain_step(Chain *chain, const Op *op) {
    float start = op->guarded ? later(chain->block_start, *slot(chain, op->guard)) : chain->block_start;
    for (size_t i = 0; i < op->inputs; i++)
        if (reg_is_writable(op_inputs(op)[i])) start = later(start, *slot(chain, op_inputs(op)[i]));
    float latency = LATENCIES[op->unit] * (float)(op->unit == UNIT_TENSOR ? 1 : op->weight);
    for (size_t i = 0; i < op->outputs; i++) *slot(chain, op->regs[i]) = start + latency;
    chain->current = start;
    /* A move is no instruction, so it does not hold the block up while its value is on the way. */
    if (op->weight) chain->latest_start = later(chain->latest_start, start);
    chain->issued += (float)op->weight;

    if (op->kind == OP_BRANCH && op->weight) chain_settle(chain, start + BRANCH_LATENCY);
    if (op->kind == OP_FENCE)
        chain_settle(chain, chain_settle(chain, 0) + (op->memory.scope == SCOPE_DEVICE ? MISS_LATENCY : 0));
    if (op->kind == OP_ASYNC_COMMIT) chain->committed++;
    if (op->kind == OP_ASYNC_WAIT && op->variant < CHAIN_GROUPS - 1)
        chain_settle(chain, chain->groups[(chain->committed - 1 - (uint32_t)op->variant) % CHAIN_GROUPS]);
}

void chain_miss(Chain *chain, const Op *op) {
    if (op->kind == OP_ASYNC_COPY) chain->groups[chain->committed % CHAIN_GROUPS] = chain->current + MISS_LATENCY;
    for (size_t i = 0; i < op->outputs; i++) *slot(chain, op->regs[i]) = chain->current + MISS_LATENCY;
}

float chain_arrival(Chain *chain, const Op *op) {
    if (op->kind == OP_BULK_COPY) return chain->current + MISS_LATENCY;
    return later(chain_settle(chain, 0), chain->groups[chain->committed % CHAIN_GROUPS]);
}
