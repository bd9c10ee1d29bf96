/* The PTX emulator as a Device. docs/architecture.md explains how it works. */
#pragma once

#include "evaluator/plan/device.h"

typedef struct {
    int threads;                     /* blocks are shared among this many; at least 1 */
    uint64_t instruction_budget;     /* warp instructions for each launch, past which it is a hang; 0 for no limit */
    const struct Observer *observer; /* optional: see observer.h. An observed launch runs on one thread. */
} EmulatorOptions;

/* The module must outlive the device. */
Device *emulator_open(const PtxModule *module, const EmulatorOptions *options, Fault *fault);
