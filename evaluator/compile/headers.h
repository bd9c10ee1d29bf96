/* The headers that whet gives NVRTC from memory: the prelude, and stand-ins for the standard ones. */
#pragma once

#include "common/arena.h"
#include "common/memory.h"

#define HEADERS_PRELUDE "whet/prelude.cuh"

/* Side by side, as nvrtcCreateProgram takes them. */
typedef struct {
    LIST(const char *) names, texts;
    Arena arena;
} Headers;

Headers headers_collect(void);
void headers_free(Headers *headers);
