/* Finds the blocks of a launch that do an unusual amount of work, without doing any of it.
 *
 * The first warp of every block runs a skeleton of the kernel: its branches, and the arithmetic that they depend on.
 * Blocks that take the same number of steps are alike. Loads are left out, so this is a guess, fit only for choosing
 * which blocks to look at. */
#pragma once

#include "evaluator/emulator/machine.h"

enum { CENSUS_MAX_BLOCKS = 8 };

typedef struct {
    uint64_t numbers[CENSUS_MAX_BLOCKS]; /* one of each of the rarest kinds */
    size_t count;
} Census;

Census census_take(const Program *program, const Launch *launch);
