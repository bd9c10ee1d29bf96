#include "evaluator/metrics.h"

#include <math.h>

enum { STALLS_DESCRIBED = 3 };

static const char *const SOURCES[] = {[METRICS_EMULATED] = "emulated", [METRICS_MEASURED] = "measured"};

static const struct {
    const char *key, *words;
    double unit; /* of the words */
} METRICS[METRIC_COUNT] = {[METRIC_DRAM_BYTES] = {"dram_bytes", " MB of DRAM traffic", 1e6},
                           [METRIC_L2_HIT_PERCENT] = {"l2_hit_percent", "% L2 hits", 1},
                           [METRIC_SECTORS_PER_LOAD] = {"sectors_per_load", " sectors a load", 1},
                           [METRIC_SECTORS_PER_STORE] = {"sectors_per_store", " sectors a store", 1},
                           [METRIC_BANK_CONFLICTS] = {"bank_conflicts", " bank conflicts", 1},
                           [METRIC_OCCUPANCY_PERCENT] = {"occupancy_percent", "% occupancy", 1},
                           [METRIC_TENSOR_PERCENT] = {"tensor_percent", "% tensor core use", 1},
#define X(reason, meaning) {#reason, meaning, 1},
                           STALL_REASONS(X)
#undef X
};

Metrics metrics_new(MetricsSource source) {
    Metrics metrics = {.source = source};
    for (size_t i = 0; i < METRIC_COUNT; i++) metrics.values[i] = NAN;
    return metrics;
}

void metrics_write(const Metrics *metrics, cJSON *kernel) {
    if (metrics->source == METRICS_NONE) return;
    cJSON *json = cJSON_AddObjectToObject(kernel, "counters"), *stalls = NULL;
    cJSON_AddStringToObject(json, "source", SOURCES[metrics->source]);
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        if (!isfinite(metrics->values[i])) continue;
        if (i >= METRIC_STALLS && !stalls) stalls = cJSON_AddObjectToObject(json, "stalls");
        cJSON_AddNumberToObject(stalls ? stalls : json, METRICS[i].key, round(metrics->values[i] * 100) / 100);
    }
}

Metrics metrics_read(const cJSON *kernel) {
    const cJSON *json = json_get(kernel, "counters");
    Metrics metrics = {0};
    for (MetricsSource source = METRICS_EMULATED; source <= METRICS_MEASURED; source++)
        if (string_equals(json_string(json, "source", ""), SOURCES[source])) metrics.source = source;
    for (size_t i = 0; i < METRIC_COUNT; i++)
        metrics.values[i] = json_number(i < METRIC_STALLS ? json : json_get(json, "stalls"), METRICS[i].key, NAN);
    return metrics;
}

/* Takes a copy, from which it strikes those that it has told of. */
static void describe_stalls(Metrics metrics, Text *text) {
    double *values = metrics.values;
    for (size_t told = 0; told < STALLS_DESCRIBED; told++) {
        size_t worst = 0;
        for (size_t i = METRIC_STALLS; i < METRIC_COUNT; i++)
            if (isfinite(values[i]) && values[i] > (worst ? values[worst] : 0)) worst = i;
        if (!worst) return;
        text_printf(text, "%s %.1f for %s",
                    told ? "," : "; cycles that a warp waits, for each instruction:", values[worst],
                    METRICS[worst].words);
        values[worst] = 0;
    }
}

void metrics_describe(const Metrics *metrics, Text *text) {
    if (metrics->source == METRICS_NONE) return;
    text_printf(text, "  counters (%s)", SOURCES[metrics->source]);
    const char *separator = ":";
    for (size_t i = 0; i < METRIC_STALLS; i++) {
        double value = metrics->values[i] / METRICS[i].unit;
        if (!isfinite(value)) continue;
        text_printf(text, value < 100 ? "%s %.3g%s" : "%s %.0f%s", separator, value, METRICS[i].words);
        separator = ",";
    }
    describe_stalls(*metrics, text);
    text_append(text, "\n");
}
