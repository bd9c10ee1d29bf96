/* CUPTI's activity API. Records come out of order and spread over several buffers, which the real one allows. */
#include "common/memory.h"
#include "tests/gpu/stand_in/stand_in.h"

#include <cupti_activity.h>
#include <cupti_version.h>
#include <string.h>

enum { RECORDS_PER_BUFFER = 2 };

/* The newest types, where whet reads older ones. */
typedef union {
    CUpti_Activity any;
#if CUDA_VERSION >= 13000
    CUpti_ActivityKernel10 kernel;
    CUpti_ActivityMemcpy6 copy;
#else
    CUpti_ActivityKernel9 kernel;
    CUpti_ActivityMemcpy5 copy;
#endif
    CUpti_ActivityMemset4 fill;
} Record;

static const CUpti_ActivityKind KINDS[ACTIVITY_KINDS] = {
    [ACTIVITY_KERNEL] = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
    [ACTIVITY_COPY] = CUPTI_ACTIVITY_KIND_MEMCPY,
    [ACTIVITY_FILL] = CUPTI_ACTIVITY_KIND_MEMSET,
};

static struct {
    CUpti_BuffersCallbackRequestFunc request;
    CUpti_BuffersCallbackCompleteFunc complete;
    bool enabled[ACTIVITY_KINDS];
    LIST(Activity) pending;
    size_t dropped;
} cupti;

static void hear(Activity activity) {
    if (!cupti.enabled[activity.kind]) return;
    if (activity.kind == ACTIVITY_KERNEL && stand_in_injects("missing_kernels")) return;
    if (activity.kind == ACTIVITY_COPY && stand_in_injects("untimed_copies")) activity.start = activity.end = 0;
    if (activity.kind == ACTIVITY_COPY && stand_in_injects("dropped_copies"))
        cupti.dropped++;
    else
        LIST_APPEND(cupti.pending, activity);
}

static void write_record(Record *record, Activity activity) {
    memset(record, 0, sizeof *record);
    record->any.kind = KINDS[activity.kind];
    if (activity.kind == ACTIVITY_KERNEL) record->kernel.start = activity.start, record->kernel.end = activity.end;
    if (activity.kind == ACTIVITY_COPY) record->copy.start = activity.start, record->copy.end = activity.end;
    if (activity.kind == ACTIVITY_FILL) record->fill.start = activity.start, record->fill.end = activity.end;
}

static void deliver_buffer(void) {
    uint8_t *buffer = NULL;
    size_t bytes = 0, max_records = 0, count = 0;
    cupti.request(&buffer, &bytes, &max_records);
    if (!buffer || (uintptr_t)buffer % 8 || bytes < RECORDS_PER_BUFFER * sizeof(Record))
        stand_in_misuse("an activity buffer is missing, misaligned or too small");
    while (count < RECORDS_PER_BUFFER && cupti.pending.count)
        write_record((Record *)buffer + count++, cupti.pending.items[--cupti.pending.count]);
    cupti.complete(NULL, 0, buffer, bytes, count * sizeof(Record));
}

static CUptiResult set_enabled(CUpti_ActivityKind kind, bool enabled) {
    for (size_t i = 0; i < ACTIVITY_KINDS; i++) {
        if (KINDS[i] != kind) continue;
        cupti.enabled[i] = enabled;
        return CUPTI_SUCCESS;
    }
    return CUPTI_ERROR_INVALID_KIND;
}

bool stand_in_tracing(void) { return memchr(cupti.enabled, true, sizeof cupti.enabled) != NULL; }

CUptiResult cuptiGetVersion(uint32_t *version) {
    *version = CUPTI_API_VERSION;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **name) {
    *name = result == CUPTI_SUCCESS ? "CUPTI_SUCCESS" : NULL;
    return *name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
    if (!request || !complete) return CUPTI_ERROR_INVALID_PARAMETER;
    cupti.request = request;
    cupti.complete = complete;
    stand_in_listen(hear);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    if (!cupti.request) stand_in_misuse("activity is enabled with nowhere to put its records");
    if (stand_in_injects("other_profiler")) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    return set_enabled(kind, true);
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) { return set_enabled(kind, false); }

CUptiResult cuptiActivityFlushAll(uint32_t flags) {
    if (!cupti.request || flags > CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) stand_in_misuse("an early flush, or unknown flags");
    while (cupti.pending.count) deliver_buffer();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t filled, CUpti_Activity **record) {
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(Record) : buffer;
    if (next >= buffer + filled) return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *record = (CUpti_Activity *)next;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *dropped) {
    *dropped = context || stream ? 0 : cupti.dropped;
    cupti.dropped -= *dropped;
    return CUPTI_SUCCESS;
}
