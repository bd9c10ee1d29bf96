/* There is one loop. A strategy is a row of the choices that it makes. */
#pragma once

#include "common/error.h"

#include <stddef.h>

#define STRATEGY_DEFAULT "evolve"

typedef struct {
    const char *name;
    size_t parents;       /* shown to a model: the best, then others from among the fastest */
    bool shows_attempt;   /* the last attempt and its verdict, unless it is a parent */
    double restart_share; /* of the tuner's proposals: those drawn at random, and not near the best */
} Strategy;

const Strategy *strategy_find(const char *name, Error *error);
