/* The inputs that a form is tried on. They depend only on its text and the seed. */
#pragma once

#include "tests/arithmetic/form.h"

enum { MAX_CASES = 1 << 16 };

typedef uint64_t Inputs[MAX_INPUTS];

/* A lone input of 16 bits that holds floats takes every value. Otherwise the first two inputs, or all three of fma,
 * take every combination of their types' edge values, and then all take random ones that favour ties, carries and
 * limits. Gives how many cases there are: a multiple of 256. */
size_t samples_fill(const Form *form, uint64_t seed, Inputs *cases);
