/* Running a few blocks of a launch that is too large to emulate whole. */
#pragma once

#include "evaluator/emulator/emulator.h"
#include "evaluator/plan/runner.h"

/* Gives a sparse emulator's runner tensors of these sizes, without allocating them: each input is one short random
 * tile, mapped over and over. */
bool sample_prepare(Runner *runner, const Sizes *sizes, uint64_t seed, Fault *fault);

/* Runs blocks of a launch until about `ops` are spent. They come in pairs that mirror each other in the grid, so that
 * work which grows along an axis, as under a causal mask, averages out. `phase` says where the pairs start. If blocks
 * may wait for each other, the first few run instead, with all that they wait for. */
bool sample_launch(Device *device, const Step *step, uint64_t ops, uint64_t phase, Fault *fault);

/* Whether the kernel reads global memory in a way that lets one block wait for another. */
bool sample_blocks_interact(const struct Program *program);
