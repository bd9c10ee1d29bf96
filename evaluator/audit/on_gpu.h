#pragma once

#include "evaluator/audit/audit.h"
#include "evaluator/gpu/gpu.h"

/* Checks the candidate at the timed size on a GPU, and gives the median of its times there. */
bool audit_on_gpu(Audit *audit, Gpu *gpu, double *microseconds);
