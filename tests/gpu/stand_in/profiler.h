/* What the stand-in's Profiler Host API (profiler_host.c) and Range Profiler (profiler.c) share. */
#pragma once

#include "tests/gpu/stand_in/counting.h"
#include "tests/gpu/stand_in/stand_in.h"

#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

enum { PASSES = 3, MAX_RANGES = 16, AVAILABILITY_BYTES = 24 };

typedef struct {
    char mark[8];
    size_t metrics;
} ConfigImage;

typedef struct {
    char name[24];
    Tally passes[PASSES]; /* each metric is read in one of them */
} Range;

/* The image has room for `capacity` ranges. */
typedef struct {
    char mark[8];
    size_t capacity, count;
    Range ranges[];
} DataImage;

#define CHECK_PARAMETERS(Type, parameters)                                                                             \
    do {                                                                                                               \
        if ((parameters)->structSize != CUpti_##Type##_Params_STRUCT_SIZE || (parameters)->pPriv)                      \
            stand_in_misuse("%s has the wrong structSize, or a pPriv", __func__);                                      \
    } while (0)

/* These end the process unless the bytes are such an image. */
const ConfigImage *config_image(const uint8_t *bytes, size_t size);
const DataImage *data_image(const uint8_t *bytes, size_t size);
