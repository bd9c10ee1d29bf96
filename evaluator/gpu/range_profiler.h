/* A GPU's hardware counters, through CUPTI's Range Profiler. Nothing can be timed while it is open.
 *
 * The counters do not all fit in one pass, so the caller gives it the same work several times. CUPTI's own replay of
 * one kernel would have to save and restore all memory, and would leave L2 as no real call does. */
#pragma once

#include "evaluator/gpu/gpu.h"
#include "evaluator/metrics.h"

typedef struct RangeProfiler RangeProfiler;

/* For `ranges` launches in each pass. The error says why there are no counters, and how to allow them. */
RangeProfiler *range_profiler_open(Gpu *gpu, size_t ranges, Error *error);
void range_profiler_close(RangeProfiler *profiler);

/* Flushes L2, then replays a plan whose allocations are made, and counts the `chosen` launches: one for each range,
 * the same in every pass. Call it until `done` is set. */
bool range_profiler_pass(RangeProfiler *profiler, Device *device, const Plan *plan, const Step *const *chosen,
                         bool *done, Error *error);

/* After the last pass: one Metrics for each range, in the order of `chosen`. */
bool range_profiler_read(RangeProfiler *profiler, Metrics *metrics, Error *error);
