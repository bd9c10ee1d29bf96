/* What the launcher's files share. Private to plan/. */
#pragma once

#include "evaluator/emulator/machine.h"
#include "evaluator/plan/launcher.h"

struct Launcher {
    const Binary *binary;
    const Hardware *hardware;
    Program *solve;
    Buffers buffers; /* the host's memory, and the names and sizes of the device's */
    LIST(uint32_t) free_numbers;
    uint32_t next_number;
    uint64_t device_bytes, host_bytes;
    uint32_t *shared_allowance; /* for each function: its limit of dynamic shared memory if one was set, plus 1 */

    /* The launch between the two calls that a <<<>>> becomes. Its arguments are a buffer of the host's. */
    LIST(Launch) begun;

    Plan *plan;
    Fault *fault;
    int line;
};

/* Gives the allocation a number, and adds it. */
bool launcher_add_buffer(Launcher *launcher, Allocation *allocation, Backing backing);
bool launcher_add_step(Launcher *launcher, Step step);

/* host_calls.c */
HostAnswer host_call(void *context, HostCall *host);

/* limits.c: what the target GPU allows a kernel. */
uint32_t limits_max_threads(const Launcher *launcher, const PtxFunction *kernel);
uint32_t limits_max_dynamic_shared(const Launcher *launcher, const PtxFunction *kernel);
int limits_blocks_per_sm(const Launcher *launcher, const PtxFunction *kernel, uint64_t threads,
                         uint64_t dynamic_shared);
/* Also sets `resident_blocks`. */
bool limits_check(const Launcher *launcher, Launch *launch);
bool limits_device_attribute(const Hardware *hardware, int attribute, int64_t *value);

static inline size_t launcher_index(const Launcher *launcher, const PtxFunction *function) {
    return (size_t)(function - launcher->binary->module->functions);
}

#define launcher_refuse(launcher, kind, ...) fault_set((launcher)->fault, kind, (launcher)->line, __VA_ARGS__)
