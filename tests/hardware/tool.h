/* What the programs that compare the emulator with a GPU share. Each writes lines of JSON. */
#pragma once

#include "common/json.h"
#include "evaluator/gpu/gpu.h"

#include <stdio.h>

/* Ends the process with status 2 if there is none. Call it before compiling anything. */
Gpu *tool_open_gpu(void);

/* Writes the line at once, so that a later hang loses nothing, and frees it. */
void tool_write(FILE *file, cJSON *line);

/* How many steps lie between two floats of so many bits, given as their bits. The two zeros are one value. */
uint64_t tool_ulps(uint64_t a, uint64_t b, int bits);
