/* The rates that this machine's GPU really reaches, which take about a second to measure and are then cached. */
#pragma once

#include "evaluator/hardware/hardware.h"

/* For a card from gpu_probe, and under the same rules, since it measures in a child process. On failure the card is
 * as it was, and still fit for use. */
bool gpu_find_rates(Hardware *card, Error *error);
