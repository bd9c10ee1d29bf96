/* Loading CUPTI's profiler, and what its failures mean. */
#include "common/memory.h"
#include "evaluator/gpu/metric_set.h"
#include "evaluator/gpu/trace.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static const LibrarySymbol SYMBOLS[] = {
#define X(function) LIBRARY_SYMBOL(ProfilerApi, function)
    PROFILER_FUNCTIONS(X)
#undef X
};

/* CUPTI_ERROR_INVALID_CHIP_NAME, which the headers of CUDA 12.8 lack. */
enum { INVALID_CHIP_NAME = 46 };

static const struct {
    CUptiResult result;
    const char *meaning;
} FAILURES[] = {
    {CUPTI_ERROR_INSUFFICIENT_PRIVILEGES,
     "the driver keeps counters for administrators; run as root (in a container, with --cap-add SYS_ADMIN), or put "
     "`options nvidia NVreg_RestrictProfilingToAdminUsers=0` in /etc/modprobe.d and reboot"},
    {CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES, "profiling is off for this vGPU; its host can allow it"},
    {CUPTI_ERROR_NOT_INITIALIZED,
     "the profiler did not load; it needs libnvperf_host.so and libnvperf_target.so beside libcupti, and a driver as "
     "new as they are, and a sandbox such as gVisor may not pass it on"},
    {CUPTI_ERROR_HARDWARE_BUSY, "another program has the counters; stop Nsight, or run `dcgmi profile --pause`"},
    {(CUptiResult)INVALID_CHIP_NAME, "this CUPTI is older than the GPU; rebuild whet with a newer toolkit"},
    {CUPTI_ERROR_OUT_OF_MEMORY, "there is no memory for counters; free some"},
};

/* CUPTI opens these by bare name and has no run path, so it finds them only if they are on the library path or loaded.
 * If they are not here, it may yet find them there. */
static void load_helpers(const char *cupti) {
    static const char *const HELPERS[] = {"libnvperf_host.so", "libnvperf_target.so"};
    const char *slash = strrchr(cupti, '/');
    for (size_t i = 0; slash && i < COUNT_OF(HELPERS); i++) {
        Error ignored;
        char *path = string_format("%.*s/%s", (int)(slash - cupti), cupti, HELPERS[i]);
        library_open(path, &ignored);
        free(path);
    }
}

/* It must be the very library that traces. */
bool profiler_load(ProfilerApi *api, Error *error) {
    Trace trace = {0};
    if (!trace_load(&trace, error)) return false;
    Dl_info place;
    if (!dladdr((void *)trace.cuptiGetVersion, &place)) return error_set(error, "CUPTI's own file cannot be found");
    load_helpers(place.dli_fname);
    Error cause;
    void *library = library_open(place.dli_fname, &cause);
    return (library && library_bind(library, SYMBOLS, COUNT_OF(SYMBOLS), api, &cause)) ||
           error_set(error, "%s has no Range Profiler (%s); counters need the CUPTI of CUDA 12.6 Update 2 or later",
                     place.dli_fname, cause.message);
}

bool profiler_require(const ProfilerApi *api, CUptiResult result, const char *function, Error *error) {
    if (result == CUPTI_SUCCESS) return true;
    const char *name = NULL, *meaning = "CUPTI's profiler failed; see whether `ncu` can profile on this GPU";
    if (api->cuptiGetResultString(result, &name) != CUPTI_SUCCESS || !name) name = "CUPTI error";
    for (size_t i = 0; i < COUNT_OF(FAILURES); i++)
        if (FAILURES[i].result == result) meaning = FAILURES[i].meaning;
    return error_set(error, "%s (%s: %s, %d)", meaning, function, name, (int)result);
}
