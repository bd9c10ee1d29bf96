#include "tests/bench/speed/workload.h"

#include "common/memory.h"
#include "common/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TILE = 16, SIDE = 256, GROUP = 256, VALUES = 1 << 20 };

/* Small whole numbers, so that every order of addition gives the same sum. */
static void draw(Workload *workload) {
    Random random = {1};
    for (size_t i = 0; i < workload->tensor_count; i++) {
        workload->tensors[i] = memory_new(workload->elements[i], sizeof(float));
        for (size_t j = 0; i + 1 < workload->tensor_count && j < workload->elements[i]; j++)
            workload->tensors[i][j] = (float)random_below(&random, 33) - 16;
    }
}

static void open_sgemm(Workload *workload, double scale) {
    size_t rows = TILE * (size_t)ceil(scale * SIDE / TILE);
    *workload = (Workload){.grid = {SIDE / TILE, (uint32_t)(rows / TILE)},
                           .block = {TILE, TILE},
                           .tensor_count = 3,
                           .elements = {rows * SIDE, (size_t)SIDE * SIDE, rows * SIDE},
                           .n = SIDE};
    draw(workload);
    const float *a = workload->tensors[0], *b = workload->tensors[1];
    for (size_t row = 0; row < rows; row++)
        for (size_t k = 0; k < SIDE; k++)
            for (size_t column = 0; column < SIDE; column++)
                workload->tensors[2][row * SIDE + column] += a[row * SIDE + k] * b[k * SIDE + column];
}

static void open_reduction(Workload *workload, double scale) {
    size_t blocks = (size_t)ceil(scale * VALUES / GROUP);
    *workload = (Workload){.grid = {(uint32_t)blocks, 1},
                           .block = {GROUP, 1},
                           .tensor_count = 2,
                           .elements = {blocks * GROUP, blocks},
                           .n = (int32_t)(blocks * GROUP)};
    draw(workload);
    for (size_t i = 0; i < blocks * GROUP; i++) workload->tensors[1][i / GROUP] += workload->tensors[0][i];
}

bool workload_open(Workload *workload, const char *kernel, double scale, Error *error) {
    if (strcmp(kernel, "sgemm") == 0)
        open_sgemm(workload, scale);
    else if (strcmp(kernel, "reduction") == 0)
        open_reduction(workload, scale);
    else
        return error_set(error, "there is no kernel `%s`; say sgemm or reduction", kernel);
    workload->kernel = kernel;
    return true;
}

void workload_free(Workload *workload) {
    for (size_t i = 0; i < workload->tensor_count; i++) free(workload->tensors[i]);
}

bool workload_check(const Workload *workload, const float *output, Error *error) {
    size_t last = workload->tensor_count - 1;
    for (size_t i = 0; i < workload->elements[last]; i++)
        if (output[i] != workload->tensors[last][i])
            return error_set(error, "element %zu of %s's result is %g, not %g", i, workload->kernel, output[i],
                             workload->tensors[last][i]);
    return true;
}
