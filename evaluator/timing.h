/* How a measured time came about, and how far it can be trusted. Part of a verdict. */
#pragma once

#include "common/json.h"
#include "common/text.h"

#include <stdint.h>

typedef enum {
    DISTURBED_POWER = 1, /* the card's clocks were throttled for this */
    DISTURBED_HEAT = 2,
    DISTURBED_SHARED = 4,    /* another process was using the card */
    DISTURBED_UNWATCHED = 8, /* NVML could not say */
} Disturbance;

typedef struct {
    int runs;               /* 0 unless the time was measured */
    double low_us, high_us; /* the 95% confidence interval of the median */
    char untraced[256];     /* why events gave the times; empty if CUPTI did */
    unsigned disturbances;
    double joules; /* for a call; 0 if it is not known */
    /* Against Request.rival, in runs that take turns. */
    struct {
        int pairs; /* 0 if there was none, or it was not finished */
        double rival_us;
        double ratio, least_ratio; /* of the rival's time to the candidate's: the median, and its lower bound */
        bool won;
        char failure[256]; /* why it was not finished, through no fault of the candidate; or empty */
        int64_t rival;     /* its id in the archive, which a search fills in */
    } rematch;
} Timing;

/* These add to, and read from, a verdict's `time`. */
void timing_to_json(const Timing *timing, cJSON *json);
void timing_from_json(const cJSON *json, Timing *timing);

/* Appends whole lines. */
void timing_describe(const Timing *timing, Text *text);
