/* CUPTI's Profiler Host API, for one chip. test_metric_set.c tries whet's names against the real one. */
#include "common/memory.h"
#include "tests/gpu/stand_in/profiler.h"

#include <stdlib.h>
#include <string.h>

struct CUpti_Profiler_Host_Object {
    size_t metrics;
};

#define CONSTANT SIZE_MAX

/* Sums come from the emulator. It knows nothing of what depends on time, so those are constants. */
static const struct {
    const char *name;
    size_t sum; /* an offset in a Tally, or CONSTANT */
    double constant;
} METRICS[] = {
    {"dram__bytes.sum", offsetof(Tally, dram_bytes), 0},
    {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", offsetof(Tally, bank_conflicts), 0},
    {"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", offsetof(Tally, load_requests), 0},
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", offsetof(Tally, load_sectors), 0},
    {"l1tex__t_requests_pipe_lsu_mem_global_op_st.sum", offsetof(Tally, store_requests), 0},
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", offsetof(Tally, store_sectors), 0},
    {"lts__t_sector_hit_rate.pct", CONSTANT, 61},
    {"sm__warps_active.avg.pct_of_peak_sustained_active", CONSTANT, 42},
    {"sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active", CONSTANT, 0},
    {"smsp__average_warps_issue_stalled_barrier_per_issue_active.ratio", CONSTANT, 2},
    {"smsp__average_warps_issue_stalled_long_scoreboard_per_issue_active.ratio", CONSTANT, 9},
};

/* COUNT_OF(METRICS) if there is none. */
static size_t find_metric(const char *name) {
    size_t i = 0;
    while (i < COUNT_OF(METRICS) && !string_equals(METRICS[i].name, name)) i++;
    return i;
}

static size_t known_metric(const char *name) {
    size_t found = find_metric(name);
    if (found == COUNT_OF(METRICS)) stand_in_misuse("the chip has no metric %s", name);
    return found;
}

const ConfigImage *config_image(const uint8_t *bytes, size_t size) {
    if (size != sizeof(ConfigImage) || memcmp(bytes, "config", 7) != 0) stand_in_misuse("that is no config image");
    return (const ConfigImage *)bytes;
}

const DataImage *data_image(const uint8_t *bytes, size_t size) {
    const DataImage *image = (const DataImage *)bytes;
    if (size < sizeof *image || memcmp(bytes, "data", 5) != 0 ||
        size != sizeof *image + image->capacity * sizeof(Range))
        stand_in_misuse("that is no initialised counter data image");
    return image;
}

CUptiResult cuptiProfilerHostInitialize(CUpti_Profiler_Host_Initialize_Params *parameters) {
    CHECK_PARAMETERS(Profiler_Host_Initialize, parameters);
    if (parameters->profilerType != CUPTI_PROFILER_TYPE_RANGE_PROFILER) stand_in_misuse("another kind of profiler");
    const uint8_t *availability = parameters->pCounterAvailabilityImage;
    if (availability && availability[AVAILABILITY_BYTES - 1] != 1) stand_in_misuse("an unfilled availability image");
    if (!string_equals(parameters->pChipName, "GH100")) return (CUptiResult)46; /* CUPTI_ERROR_INVALID_CHIP_NAME */
    parameters->pHostObject = memory_new(1, sizeof *parameters->pHostObject);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostDeinitialize(CUpti_Profiler_Host_Deinitialize_Params *parameters) {
    CHECK_PARAMETERS(Profiler_Host_Deinitialize, parameters);
    free(parameters->pHostObject);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostGetMetricProperties(CUpti_Profiler_Host_GetMetricProperties_Params *parameters) {
    CHECK_PARAMETERS(Profiler_Host_GetMetricProperties, parameters);
    return find_metric(parameters->pMetricName) < COUNT_OF(METRICS) ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiProfilerHostConfigAddMetrics(CUpti_Profiler_Host_ConfigAddMetrics_Params *parameters) {
    CHECK_PARAMETERS(Profiler_Host_ConfigAddMetrics, parameters);
    for (size_t i = 0; i < parameters->numMetrics; i++) known_metric(parameters->ppMetricNames[i]);
    parameters->pHostObject->metrics += parameters->numMetrics;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostGetConfigImageSize(CUpti_Profiler_Host_GetConfigImageSize_Params *parameters) {
    CHECK_PARAMETERS(Profiler_Host_GetConfigImageSize, parameters);
    if (!parameters->pHostObject->metrics) stand_in_misuse("a config image of no metrics");
    parameters->configImageSize = sizeof(ConfigImage);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostGetConfigImage(CUpti_Profiler_Host_GetConfigImage_Params *parameters) {
    CHECK_PARAMETERS(Profiler_Host_GetConfigImage, parameters);
    if (parameters->configImageSize != sizeof(ConfigImage)) stand_in_misuse("a config image of another size");
    *(ConfigImage *)parameters->pConfigImage = (ConfigImage){"config", parameters->pHostObject->metrics};
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostGetNumOfPasses(CUpti_Profiler_Host_GetNumOfPasses_Params *parameters) {
    CHECK_PARAMETERS(Profiler_Host_GetNumOfPasses, parameters);
    config_image(parameters->pConfigImage, parameters->configImageSize);
    parameters->numOfPasses = PASSES;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostEvaluateToGpuValues(CUpti_Profiler_Host_EvaluateToGpuValues_Params *parameters) {
    CHECK_PARAMETERS(Profiler_Host_EvaluateToGpuValues, parameters);
    const DataImage *image = data_image(parameters->pCounterDataImage, parameters->counterDataImageSize);
    if (parameters->rangeIndex >= image->count) stand_in_misuse("a range that was never decoded");
    for (size_t i = 0; i < parameters->numMetrics; i++) {
        size_t metric = known_metric(parameters->ppMetricNames[i]);
        const char *tally = (const char *)&image->ranges[parameters->rangeIndex].passes[metric % PASSES];
        double *value = &parameters->pMetricValues[i];
        *value = METRICS[metric].constant;
        if (METRICS[metric].sum != CONSTANT) memcpy(value, tally + METRICS[metric].sum, sizeof *value);
    }
    return CUPTI_SUCCESS;
}
