/* Whether one element is right. It is compiled as C, and as CUDA for comparing on a GPU. */
#ifndef __CUDACC_RTC__
#pragma once

#include <math.h>
#include <stdbool.h>
#endif

/* Standard deviations. The model's variances are upper estimates already, so honest errors stay well inside. */
#define TOLERANCE_DEVIATIONS 8.0

/* Those, and one unit in the last place of the output's type, so that the result may be rounded either way. */
static inline double tolerance_allowed(double wanted, double variance, double roundoff, double smallest) {
    double rounding = 2 * roundoff * (fabs(wanted) > smallest ? fabs(wanted) : smallest);
    return TOLERANCE_DEVIATIONS * sqrt(variance) + (variance > 0 ? rounding : rounding / 2);
}

static inline double tolerance_error(double value, double wanted, double largest) {
    bool overflowed = isinf(value) && value * wanted > 0 && fabs(wanted) > largest;
    return value == wanted || overflowed ? 0 : fabs(value - wanted);
}

static inline bool tolerance_accepts(double error, double allowed) {
    return error == 0 || (error <= allowed && isfinite(error));
}
