/* The one stream. Work runs as late as the interface allows, so a caller that assumes it is done is found out. */
#include "tests/gpu/stand_in/state.h"

static void (*listener)(Activity activity);

void stand_in_listen(void (*new_listener)(Activity activity)) { listener = new_listener; }

uint64_t stand_in_busy_ns(void) { return state.busy_ns; }
bool stand_in_has_context(void) { return state.retained; }

bool stand_in_has_work(void) { return state.queue.count > 0; }

void stream_check(CUstream stream) {
    if (!state.has_stream || stream != (CUstream)&state.queue) stand_in_misuse("work on a stream that was not created");
}

static uint64_t later(uint64_t a, uint64_t b) { return a > b ? a : b; }

/* A host function is called only once the host waits, which is the longest that it could hold the stream. */
static void run_callback(const Operation *operation) {
    operation->callback(operation->target);
    if (!operation->is_event) state.gpu_ns = later(state.gpu_ns, state.host_ns);
}

static void run_on_gpu(const Operation *operation) {
    Activity activity = {.start = later(state.gpu_ns + STAND_IN_GAP_NS, operation->issued)};
    state.sticky = operation->run(operation, &activity);
    if (state.sticky) return;
    state.gpu_ns = activity.end;
    state.busy_ns += activity.end - activity.start;
    if (listener) listener(activity);
}

CUresult stream_drain(void) {
    for (size_t i = 0; i < state.queue.count && !state.sticky; i++) {
        const Operation *operation = &state.queue.items[i];
        (operation->callback ? run_callback : run_on_gpu)(operation);
    }
    state.queue.count = 0;
    arena_free(&state.parameters);
    state.host_ns = later(state.host_ns, state.gpu_ns);
    return state.sticky;
}

CUresult stream_enqueue(CUstream stream, Operation operation) {
    stream_check(stream);
    operation.issued = state.host_ns += STAND_IN_ISSUE_NS;
    LIST_APPEND(state.queue, operation);
    return state.queue.count < STAND_IN_QUEUE_DEPTH ? CUDA_SUCCESS : stream_drain();
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    ENTER();
    if (state.has_stream || flags > CU_STREAM_NON_BLOCKING) stand_in_misuse("a second stream, or unknown flags");
    state.has_stream = true;
    *stream = (CUstream)&state.queue;
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
    ENTER();
    stream_check(stream);
    return stream_drain();
}

CUresult cuStreamDestroy(CUstream stream) {
    ENTER();
    stream_check(stream);
    if (state.queue.count) stand_in_misuse("the stream is destroyed with work in it");
    state.has_stream = false;
    return CUDA_SUCCESS;
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn callback, void *argument) {
    ENTER();
    return stream_enqueue(stream, (Operation){.callback = callback, .target = argument});
}
