#pragma once

#include "tests/evaluator/watched.h"

/* Opens the rig on kernels/ptx.cuh and then this file of kernels/, for an H100. */
void hopper_open(const char *file);
