/* CUPTI's Range Profiler, with user ranges and user replay, in the order of its manual. Ranges are stored last first,
 * since the manual promises no order. */
#include "tests/gpu/stand_in/profiler.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef enum { UNLOADED, INITIALIZED, ENABLED, CONFIGURED, STARTED, IN_RANGE } Phase;

static struct CUpti_RangeProfiler_Object {
    Phase phase;
    DataImage *image;
    size_t max_ranges, pass;
    Range ranges[MAX_RANGES];
    size_t count, pushed; /* in the first pass; in this one */
} profiler;

static void expect(Phase phase, const char *function) {
    if (profiler.phase != phase) stand_in_misuse("%s in phase %d, not %d", function, profiler.phase, phase);
    if (stand_in_tracing()) stand_in_misuse("%s while activity is traced", function);
}

/* Opens each function of the profiler's object. */
#define ENTER(Type, phase)                                                                                             \
    do {                                                                                                               \
        CHECK_PARAMETERS(RangeProfiler_##Type, parameters);                                                            \
        if (parameters->pRangeProfilerObject != &profiler) stand_in_misuse("%s of no profiler", __func__);             \
        expect(phase, __func__);                                                                                       \
    } while (0)

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params *parameters) {
    CHECK_PARAMETERS(Profiler_Initialize, parameters);
    expect(UNLOADED, __func__);
    if (stand_in_injects("no_profiler_library")) return CUPTI_ERROR_NOT_INITIALIZED;
    profiler.phase = INITIALIZED;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerDeInitialize(CUpti_Profiler_DeInitialize_Params *parameters) {
    CHECK_PARAMETERS(Profiler_DeInitialize, parameters);
    expect(INITIALIZED, __func__);
    profiler.phase = UNLOADED;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params *parameters) {
    CHECK_PARAMETERS(Device_GetChipName, parameters);
    expect(INITIALIZED, __func__);
    if (parameters->deviceIndex) return CUPTI_ERROR_INVALID_DEVICE;
    parameters->pChipName = stand_in_injects("future_chip") ? "GX900" : "GH100";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerGetCounterAvailability(CUpti_Profiler_GetCounterAvailability_Params *parameters) {
    CHECK_PARAMETERS(Profiler_GetCounterAvailability, parameters);
    expect(INITIALIZED, __func__);
    if (parameters->pCounterAvailabilityImage) {
        if (parameters->counterAvailabilityImageSize < AVAILABILITY_BYTES) stand_in_misuse("too small an image");
        memset(parameters->pCounterAvailabilityImage, 1, AVAILABILITY_BYTES);
    }
    parameters->counterAvailabilityImageSize = AVAILABILITY_BYTES;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerEnable(CUpti_RangeProfiler_Enable_Params *parameters) {
    CHECK_PARAMETERS(RangeProfiler_Enable, parameters);
    expect(INITIALIZED, __func__);
    if (!parameters->ctx) return CUPTI_ERROR_INVALID_PARAMETER;
    if (stand_in_injects("denied_counters")) return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
    profiler = (CUpti_RangeProfiler_Object){.phase = ENABLED};
    parameters->pRangeProfilerObject = &profiler;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerDisable(CUpti_RangeProfiler_Disable_Params *parameters) {
    ENTER(Disable, profiler.phase == ENABLED ? ENABLED : CONFIGURED);
    profiler.phase = INITIALIZED;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerGetCounterDataSize(CUpti_RangeProfiler_GetCounterDataSize_Params *parameters) {
    ENTER(GetCounterDataSize, ENABLED);
    size_t ranges = parameters->maxNumOfRanges;
    if (!parameters->numMetrics || !ranges || parameters->maxNumRangeTreeNodes < ranges)
        return CUPTI_ERROR_INVALID_PARAMETER;
    parameters->counterDataSize = sizeof(DataImage) + ranges * sizeof(Range);
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerCounterDataImageInitialize(CUpti_RangeProfiler_CounterDataImage_Initialize_Params *parameters) {
    ENTER(CounterDataImage_Initialize, ENABLED);
    size_t capacity = (parameters->counterDataSize - sizeof(DataImage)) / sizeof(Range);
    *(DataImage *)parameters->pCounterData = (DataImage){"data", capacity, 0};
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerSetConfig(CUpti_RangeProfiler_SetConfig_Params *parameters) {
    ENTER(SetConfig, ENABLED);
    config_image(parameters->pConfig, parameters->configSize);
    data_image(parameters->pCounterDataImage, parameters->counterDataImageSize);
    if (parameters->range != CUPTI_UserRange || parameters->replayMode != CUPTI_UserReplay ||
        parameters->numNestingLevels != 1 || parameters->minNestingLevel != 1 || parameters->targetNestingLevel != 1 ||
        parameters->passIndex || parameters->maxRangesPerPass > MAX_RANGES)
        stand_in_misuse("the stand-in takes only a few user ranges of one level, with user replay");
    profiler.image = (DataImage *)parameters->pCounterDataImage;
    profiler.max_ranges = parameters->maxRangesPerPass;
    profiler.phase = CONFIGURED;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerStart(CUpti_RangeProfiler_Start_Params *parameters) {
    ENTER(Start, CONFIGURED);
    if (profiler.pass == PASSES) stand_in_misuse("a pass after the last");
    if (stand_in_injects("profiler_crashes")) raise(SIGKILL);
    while (stand_in_injects("profiler_hangs")) pause();
    if (stand_in_injects("busy_counters")) return CUPTI_ERROR_HARDWARE_BUSY;
    profiler.pushed = 0;
    profiler.phase = STARTED;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerPushRange(CUpti_RangeProfiler_PushRange_Params *parameters) {
    ENTER(PushRange, STARTED);
    if (profiler.pushed == profiler.max_ranges) stand_in_misuse("more ranges than maxRangesPerPass");
    Range *range = &profiler.ranges[profiler.pushed++];
    if (!profiler.pass) snprintf(range->name, sizeof range->name, "%s", parameters->pRangeName);
    if (!string_equals(range->name, parameters->pRangeName)) stand_in_misuse("the passes have different ranges");
    stand_in_tally(&range->passes[profiler.pass]);
    profiler.phase = IN_RANGE;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerPopRange(CUpti_RangeProfiler_PopRange_Params *parameters) {
    ENTER(PopRange, IN_RANGE);
    stand_in_tally(NULL);
    profiler.phase = STARTED;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params *parameters) {
    ENTER(Stop, STARTED);
    if (!profiler.pass) profiler.count = profiler.pushed;
    if (!stand_in_injects("endless_passes")) profiler.pass++;
    parameters->passIndex = profiler.pass;
    parameters->isAllPassSubmitted = profiler.pass == PASSES;
    profiler.phase = CONFIGURED;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerDecodeData(CUpti_RangeProfiler_DecodeData_Params *parameters) {
    ENTER(DecodeData, CONFIGURED);
    if (profiler.pass < PASSES) stand_in_misuse("counters are decoded before the last pass");
    DataImage *image = profiler.image;
    size_t room = image->capacity - stand_in_injects("dropped_ranges");
    image->count = profiler.count < room ? profiler.count : room;
    for (size_t i = 0; i < image->count; i++) image->ranges[i] = profiler.ranges[image->count - 1 - i];
    parameters->numOfRangeDropped = profiler.count - image->count;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerGetCounterDataInfo(CUpti_RangeProfiler_GetCounterDataInfo_Params *parameters) {
    CHECK_PARAMETERS(RangeProfiler_GetCounterDataInfo, parameters);
    parameters->numTotalRanges = data_image(parameters->pCounterDataImage, parameters->counterDataImageSize)->count;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerCounterDataGetRangeInfo(CUpti_RangeProfiler_CounterData_GetRangeInfo_Params *parameters) {
    CHECK_PARAMETERS(RangeProfiler_CounterData_GetRangeInfo, parameters);
    const DataImage *image = data_image(parameters->pCounterDataImage, parameters->counterDataImageSize);
    if (parameters->rangeIndex >= image->count || !parameters->rangeDelimiter) return CUPTI_ERROR_INVALID_PARAMETER;
    parameters->rangeName = image->ranges[parameters->rangeIndex].name;
    return CUPTI_SUCCESS;
}
