/* The data that candidates are checked on. */
#pragma once

#include "common/random.h"
#include "problems/problem.h"

typedef enum {
    INPUTS_SIGNED,
    INPUTS_POSITIVE,
    INPUTS_LARGE,
    INPUTS_SMALL,
    INPUTS_NEGATIVE,
    INPUTS_SPIKES,
    INPUTS_MIXED_ROWS,
    INPUTS_RAMPS,
    INPUTS_PEAKS,
} Distribution;

/* No input is larger than this. */
#define INPUTS_LIMIT 128.0

/* For messages: "inputs around 1e-3". */
const char *inputs_describe(Distribution distribution);

/* At the timed size, one row in eight of an input is large, small, negative or peaked. This gives the length of its
 * rows, or 0 if it has none such: in a matrix product they would drown the others. */
size_t inputs_unusual_row(const Problem *problem, const Tensor *tensor, const Sizes *sizes);

/* Fills `count` elements in rows of `row`. No value is above `limit` in size, which narrows the large ones. */
void inputs_fill(void *data, const Dtype *dtype, size_t count, size_t row, Distribution distribution, double limit,
                 Random *random);
