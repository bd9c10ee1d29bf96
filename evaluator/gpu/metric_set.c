#include "evaluator/gpu/metric_set.h"

#include "common/memory.h"

#include <math.h>
#include <stdlib.h>

/* A range lasts longer than its kernel, so percentages are of the cycles in which an SM is active. */
static const struct {
    const char *name, *divisor;
} FORMULAS[METRIC_COUNT] = {
    [METRIC_DRAM_BYTES] = {"dram__bytes.sum", NULL},
    [METRIC_L2_HIT_PERCENT] = {"lts__t_sector_hit_rate.pct", NULL},
    [METRIC_SECTORS_PER_LOAD] = {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
                                 "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"},
    [METRIC_SECTORS_PER_STORE] = {"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
                                  "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum"},
    [METRIC_BANK_CONFLICTS] = {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", NULL},
    [METRIC_OCCUPANCY_PERCENT] = {"sm__warps_active.avg.pct_of_peak_sustained_active", NULL},
    [METRIC_TENSOR_PERCENT] = {"sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active", NULL},
#define X(reason, meaning) {"smsp__average_warps_issue_stalled_" #reason "_per_issue_active.ratio", NULL},
    STALL_REASONS(X)
#undef X
};

/* Only Hopper has wgmma, and a chip that shares the host's memory has no DRAM counters. One unknown name would spoil
 * the host object for all the others. */
static void add_if_known(MetricSet *set, const char *name) {
    if (name && set->api->cuptiProfilerHostGetMetricProperties(&PROFILER_PARAMETERS(
                    Profiler_Host_GetMetricProperties, .pHostObject = set->host, .pMetricName = name)) == CUPTI_SUCCESS)
        set->names[set->count++] = name;
}

/* Names that are added in separate calls never share a pass. */
static bool schedule(MetricSet *set, Error *error) {
    __auto_type add = PROFILER_PARAMETERS(Profiler_Host_ConfigAddMetrics, .pHostObject = set->host,
                                          .ppMetricNames = set->names, .numMetrics = set->count);
    __auto_type size = PROFILER_PARAMETERS(Profiler_Host_GetConfigImageSize, .pHostObject = set->host);
    if (!PROFILER_CALL(set->api, cuptiProfilerHostConfigAddMetrics, &add, error) ||
        !PROFILER_CALL(set->api, cuptiProfilerHostGetConfigImageSize, &size, error))
        return false;
    set->config_bytes = size.configImageSize;
    set->config = memory_new(set->config_bytes, 1);
    __auto_type image = PROFILER_PARAMETERS(Profiler_Host_GetConfigImage, .pHostObject = set->host,
                                            .configImageSize = set->config_bytes, .pConfigImage = set->config);
    __auto_type passes = PROFILER_PARAMETERS(Profiler_Host_GetNumOfPasses, .configImageSize = set->config_bytes,
                                             .pConfigImage = set->config);
    bool scheduled = PROFILER_CALL(set->api, cuptiProfilerHostGetConfigImage, &image, error) &&
                     PROFILER_CALL(set->api, cuptiProfilerHostGetNumOfPasses, &passes, error);
    set->passes = passes.numOfPasses;
    return scheduled;
}

bool metric_set_open(MetricSet *set, const ProfilerApi *api, const char *chip, const uint8_t *availability,
                     Error *error) {
    *set = (MetricSet){.api = api};
    __auto_type start =
        PROFILER_PARAMETERS(Profiler_Host_Initialize, .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
                            .pChipName = chip, .pCounterAvailabilityImage = availability);
    if (!PROFILER_CALL(api, cuptiProfilerHostInitialize, &start, error)) return false;
    set->host = start.pHostObject;
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        add_if_known(set, FORMULAS[i].name);
        add_if_known(set, FORMULAS[i].divisor);
    }
    if (!set->count) return error_set(error, "CUPTI knows none of whet's counters for the %s; upgrade whet", chip);
    return schedule(set, error);
}

void metric_set_close(MetricSet *set) {
    if (set->host)
        set->api->cuptiProfilerHostDeinitialize(
            &PROFILER_PARAMETERS(Profiler_Host_Deinitialize, .pHostObject = set->host));
    free(set->config);
}

static double value_of(const MetricSet *set, const double *values, const char *name) {
    for (size_t i = 0; i < set->count; i++)
        if (set->names[i] == name) return values[i];
    return NAN;
}

bool metric_set_evaluate(MetricSet *set, const uint8_t *image, size_t bytes, size_t range, Metrics *metrics,
                         Error *error) {
    double values[METRIC_SET_MAX_NAMES] = {0};
    __auto_type evaluate =
        PROFILER_PARAMETERS(Profiler_Host_EvaluateToGpuValues, .pHostObject = set->host, .pCounterDataImage = image,
                            .counterDataImageSize = bytes, .rangeIndex = range, .ppMetricNames = set->names,
                            .numMetrics = set->count, .pMetricValues = values);
    if (!PROFILER_CALL(set->api, cuptiProfilerHostEvaluateToGpuValues, &evaluate, error)) return false;
    metrics->source = METRICS_MEASURED;
    for (size_t i = 0; i < METRIC_COUNT; i++) {
        const char *divisor = FORMULAS[i].divisor;
        metrics->values[i] = value_of(set, values, FORMULAS[i].name) / (divisor ? value_of(set, values, divisor) : 1);
    }
    return true;
}
