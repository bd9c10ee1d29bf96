/* Events take their time as the stream passes them. */
#include "tests/gpu/stand_in/state.h"

#include <stdlib.h>

struct CUevent_st {
    uint64_t time; /* 0 until the stream has passed it */
};

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    ENTER();
    if (flags != CU_EVENT_DEFAULT) stand_in_misuse("an event with flags %u", flags);
    *event = memory_new(1, sizeof **event);
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
    free(event);
    ENTER();
    return CUDA_SUCCESS;
}

static void pass(void *event) { ((CUevent)event)->time = state.gpu_ns; }

CUresult cuEventRecord(CUevent event, CUstream stream) {
    ENTER();
    event->time = 0;
    return stream_enqueue(stream, (Operation){.callback = pass, .target = event, .is_event = true});
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    ENTER();
    if (!start->time || !end->time) return CUDA_ERROR_NOT_READY;
    *milliseconds = (float)((double)(end->time - start->time) / 1e6);
    return CUDA_SUCCESS;
}
