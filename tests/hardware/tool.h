/* What the programs that compare the emulator with a GPU share. Each writes lines of JSON. */
#pragma once

#include "common/json.h"
#include "evaluator/gpu/gpu.h"

#include <stdio.h>

/* These end the process with status 2 if there is no GPU. The first starts the driver, so call it before compiling.
 * The second takes the card's lock, so call it once all that needs no GPU is done. */
Hardware tool_find_gpu(void);
Gpu *tool_open_gpu(void);

/* Writes the line at once, so that a later hang loses nothing, and frees it. */
void tool_write(FILE *file, cJSON *line);

/* How many steps lie between two floats of so many bits, given as their bits. The two zeros are one value. */
uint64_t tool_ulps(uint64_t a, uint64_t b, int bits);
