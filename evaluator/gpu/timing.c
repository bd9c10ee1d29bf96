/* One timed replay: flush L2, hold the stream, queue the whole plan, let go, and read CUPTI's records.
 *
 * Without the hold, a GPU finishes a short kernel before the host has issued the next, and the host's launch latency
 * is counted as the candidate's time. */
#include "common/clock.h"
#include "evaluator/gpu/context.h"

#include <time.h>

/* The driver blocks the host when its queue is full, and may when it stages an upload. A hold that ends by itself
 * turns what would be a deadlock into a delay before the timed work starts. */
static const double HOLD_SECONDS = 0.05;

static void CUDA_CB wait_while_held(void *held) {
    double deadline = clock_seconds() + HOLD_SECONDS;
    while (atomic_load((atomic_bool *)held) && clock_seconds() < deadline)
        nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
}

static bool hold_stream(Gpu *gpu, Fault *fault) {
    atomic_store(&gpu->held, true);
    CUresult result = gpu->driver.cuLaunchHostFunc(gpu->stream, wait_while_held, &gpu->held);
    return driver_judge(&gpu->driver, result, "hold its stream", fault);
}

/* Writes twice the cache's size, since its replacement policy is not strictly least-recently-used. */
static bool flush_l2(Gpu *gpu, Fault *fault) {
    const Driver *driver = &gpu->driver;
    size_t bytes = 2 * (size_t)gpu->hardware.l2_bytes;
    CUresult result = gpu->evictor ? CUDA_SUCCESS : driver->cuMemAlloc(&gpu->evictor, bytes);
    if (result == CUDA_SUCCESS) result = driver->cuMemsetD8Async(gpu->evictor, 0, bytes, gpu->stream);
    if (result == CUDA_SUCCESS) result = gpu_wait(gpu);
    return driver_judge(driver, result, "flush L2", fault);
}

static bool take_span(const Gpu *gpu, TraceSpan *span, Fault *fault) {
    Error error;
    return trace_take(&gpu->trace, span, &error) || fault_set(fault, FAULT_CRASH, 0, "%s", error.message);
}

static size_t count_launches(const Plan *plan) {
    size_t launches = 0;
    for (size_t i = 0; i < plan->steps.count; i++) launches += plan->steps.items[i].kind == STEP_LAUNCH;
    return launches;
}

/* A missing record could only make the time too short. */
static bool check_span(const TraceSpan *span, const Plan *plan, Fault *fault) {
    size_t launches = count_launches(plan);
    if (span->lost || span->kernels < launches)
        return fault_set(fault, FAULT_CRASH, 0,
                         "CUPTI lost activity records (%zu dropped or without times; %zu of %zu kernels seen), so "
                         "there is no time; free some GPU memory and try again",
                         span->lost, span->kernels, launches);
    if (!span->records) return fault_set(fault, FAULT_UNWRITTEN_OUTPUT, 0, "solve gives the GPU no work at this size");
    return true;
}

bool gpu_time_plan(Device *device, const Plan *plan, double *microseconds, Fault *fault) {
    Gpu *gpu = gpu_of_device(device);
    TraceSpan earlier, span;
    bool timed = flush_l2(gpu, fault) && take_span(gpu, &earlier, fault) && hold_stream(gpu, fault) &&
                 plan_replay(plan, device, fault) && take_span(gpu, &span, fault) && check_span(&span, plan, fault);
    if (timed) *microseconds = (double)(span.end - span.start) / 1e3;
    return timed;
}
