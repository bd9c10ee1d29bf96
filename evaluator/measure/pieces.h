/* Checks a candidate's outputs against the oracle, both on the GPU. The oracle reads the candidate's own inputs, but
 * its outputs and its scratch take 16 bytes an element. If those do not fit, it runs on one slice after another of a
 * dimension along which the problem falls apart, such as a batch. */
#pragma once

#include "evaluator/measure/tools.h"

typedef struct {
    Runner *oracle;
    size_t dimension;
    int64_t length; /* of a slice; 0 while the whole fits */
} Pieces;

bool pieces_check(Pieces *pieces, Tools *tools, const Runner *candidate, Fault *fault);
