/* Where candidates come from. */
#pragma once

#include "harness/search/state.h"

/* Adds those that the run lacks: the reference, and for a run of the tuner's own, the starting kernel. */
bool propose_starting_points(Search *search, Error *error);

/* Adds one proposal from the model or the tuner, or else sets `stop`. */
bool propose_next(Search *search, Error *error);
