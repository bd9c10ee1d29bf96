/* A problem file whose PyTorch source may lie beside it. */
#pragma once

#include "problems/problem.h"

/* As problem_parse. `pytorch`, which may be NULL, is used if the file has no "pytorch" of its own. */
Problem *problem_parse_with_source(const char *json, const char *pytorch, Error *error);
