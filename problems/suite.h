/* The problems built into whet. */
#pragma once

#include "problems/problem.h"

/* Names by index, then NULL. */
const char *suite_name(size_t index);

/* The tunable starting kernel that whet ships for this problem, or NULL. It is never a model's work. */
const char *suite_starting_kernel(const Problem *problem);
