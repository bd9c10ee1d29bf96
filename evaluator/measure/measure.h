/* The timed size on a real GPU. docs/gpu.md gives the method. */
#pragma once

#include "evaluator/audit/audit.h"

/* Checks and times the candidate, and gives the median. It fills the verdict's `timing` and its kernels' times, or adds
 * a finding. */
bool measure_candidate(Audit *audit, Gpu *gpu, double *microseconds);

/* The GPU's counters for a candidate that has been found right, from calls that are neither timed nor checked.
 * `metrics` has an item for each of the module's functions, and those that are launched are filled. It adds no finding.
 */
bool measure_counters(const Audit *audit, Gpu *gpu, Metrics *metrics, Error *error);
