/* The modelled time of a candidate at its timed size, from a sample of each launch's blocks. */
#pragma once

#include "common/text.h"
#include "evaluator/profile/model.h"

typedef struct {
    Estimate total;
    /* What the whole plan would do, by the sample. */
    double flops;
    double coverage;  /* the smallest share of an input that is read, or of an output that is written */
    LIST(double) ops; /* for each launch */
    Resource bottleneck;
    char summary[1024]; /* of the slowest launch */
} Profile;

/* Times a first call, so nothing kept from an earlier one can help. The same blocks are always sampled, so a
 * candidate whose work does not depend on the data always gets the same time. The caller calls profile_free. */
bool profile_candidate(const Problem *problem, const Sizes *sizes, const Binary *binary, const Hardware *hardware,
                       uint64_t seed, Profile *profile, Fault *fault);
void profile_free(Profile *profile);
