/* Generates CUDA from a problem's graph. The caller frees the results. */
#pragma once

#include "problems/allowance.h"
#include "problems/problem.h"

/* An element of the oracle's output. */
typedef struct {
    double value;    /* computed in fp64, and not rounded to the output's type */
    double variance; /* of the error that honest arithmetic in the problem's precision makes in this element */
} Expected;

/* A plain, correct candidate in the problem's own types. */
char *reference_candidate(const Problem *problem);

/* A candidate whose `solve` takes the same inputs, weights and sizes, and an array of Expected for each output.
 * The allowance widens the variances, and leaves the values as they are. */
char *reference_oracle(const Problem *problem, Allowance allowance);
