/* Takes the place of range_profiler.c with a toolkit that has no Range Profiler. */
#include "evaluator/gpu/range_profiler.h"

#define UNUSED __attribute__((unused))

static bool refuse(Error *error) {
    return error_set(error, "whet was built with a toolkit that has no Range Profiler; for counters, rebuild it with "
                            "CUDA 12.6 Update 2 or later");
}

RangeProfiler *range_profiler_open(UNUSED Gpu *gpu, UNUSED size_t ranges, Error *error) {
    refuse(error);
    return NULL;
}

void range_profiler_close(UNUSED RangeProfiler *profiler) {}

bool range_profiler_pass(UNUSED RangeProfiler *profiler, UNUSED Device *device, UNUSED const Plan *plan,
                         UNUSED const Step *const *chosen, UNUSED bool *done, Error *error) {
    return refuse(error);
}

bool range_profiler_read(UNUSED RangeProfiler *profiler, UNUSED Metrics *metrics, Error *error) {
    return refuse(error);
}
