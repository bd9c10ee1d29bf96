/* The modelled time of a candidate at its timed size, from a sample of each launch's blocks. */
#pragma once

#include "common/text.h"
#include "evaluator/profile/model.h"

typedef struct {
    Estimate total;
    double flops; /* that the whole plan would do */
    Resource bottleneck;
    char summary[1024]; /* of the slowest launch */
} Profile;

/* Times a first call, so nothing kept from an earlier one can help. The same candidate always gets the same time. */
bool profile_candidate(const Problem *problem, const Sizes *sizes, const Binary *binary, const Hardware *hardware,
                       Profile *profile, Fault *fault);
