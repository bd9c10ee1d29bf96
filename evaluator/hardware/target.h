/* Where candidates are timed: a real GPU, or the model of one. */
#pragma once

#include "evaluator/hardware/hardware.h"

typedef struct {
    Hardware hardware;
    bool measured; /* on this machine's GPU; otherwise the emulator stands in, and times are modelled */
} Target;
