/* The timed size on a real GPU. docs/gpu.md gives the method. */
#pragma once

#include "evaluator/audit/audit.h"

/* Checks and times the candidate, and gives the median. It fills the verdict's `timing` and its kernels' times, or adds
 * a finding. */
bool measure_candidate(Audit *audit, Gpu *gpu, double *microseconds);
