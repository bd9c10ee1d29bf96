/* A kernel of kernels.cu and kernels.cl, with its launch and its data. */
#pragma once

#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

enum { WORKLOAD_MAX_TENSORS = 3 };

/* The kernel takes the tensors, of which the last is its output, and then `n`. */
typedef struct Workload {
    const char *kernel;
    uint32_t grid[2], block[2];
    size_t tensor_count, elements[WORKLOAD_MAX_TENSORS];
    float *tensors[WORKLOAD_MAX_TENSORS]; /* the output's holds what the kernel must give */
    int32_t n;
} Workload;

/* `scale` multiplies the number of blocks. The caller frees the workload with workload_free. */
bool workload_open(Workload *workload, const char *kernel, double scale, Error *error);
void workload_free(Workload *workload);

bool workload_check(const Workload *workload, const float *output, Error *error);
