/* How a kernel's threads and blocks can affect each other, by its code alone. Barriers and mbarriers never count: they
 * link only the blocks of one cluster, and those always run together. */
#pragma once

#include "evaluator/emulator/program.h"

typedef enum {
    BLOCKS_INDEPENDENT,
    BLOCKS_COMBINE, /* atomics, reducing copies or strong accesses may reach global memory, but no loop needs them */
    BLOCKS_SHARE_QUEUE, /* each takes work from an atomic counter, in a loop */
    BLOCKS_WAIT,        /* one may spin until another has written */
} Interaction;

typedef struct {
    Interaction blocks;
    bool senses_schedule; /* if not, and it has no race, it does the same under every schedule */
} Sharing;

Sharing sharing_of(const Program *program);
