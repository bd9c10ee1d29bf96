#include "evaluator/gpu/driver.h"

#include "common/memory.h"

static const LibrarySymbol SYMBOLS[] = {
#define X(function) LIBRARY_SYMBOL(Driver, function)
    DRIVER_FUNCTIONS(X)
#undef X
};

typedef struct {
    CUresult result;
    FaultKind kind;
    const char *meaning;
} Failure;

static const Failure FAILURES[] = {
    {CUDA_ERROR_ILLEGAL_ADDRESS, FAULT_OUT_OF_BOUNDS, "a kernel used an address outside its memory"},
    {CUDA_ERROR_MISALIGNED_ADDRESS, FAULT_OUT_OF_BOUNDS, "a kernel used an address that is not aligned for its type"},
    {CUDA_ERROR_INVALID_ADDRESS_SPACE, FAULT_OUT_OF_BOUNDS, "a kernel used an address in the wrong memory space"},
    {CUDA_ERROR_HARDWARE_STACK_ERROR, FAULT_OUT_OF_BOUNDS, "a kernel overran its stack"},
    {CUDA_ERROR_INVALID_PC, FAULT_OUT_OF_BOUNDS, "a kernel jumped outside its code"},
    {CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, FAULT_BAD_LAUNCH, "a block needs more registers or threads than it may have"},
    {CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, FAULT_BAD_LAUNCH, "the grid's blocks cannot all be resident at once"},
    {CUDA_ERROR_INVALID_CLUSTER_SIZE, FAULT_BAD_LAUNCH, "the grid does not divide into clusters that the GPU allows"},
    {CUDA_ERROR_LAUNCH_TIMEOUT, FAULT_HANG, "a kernel ran until the display's watchdog stopped it"},
    {CUDA_ERROR_ASSERT, FAULT_CRASH, "an assertion in a kernel failed"},
    {CUDA_ERROR_OUT_OF_MEMORY, FAULT_LIMIT, "the GPU is out of memory; free some, or choose a smaller --size"},
    {CUDA_ERROR_NO_BINARY_FOR_GPU, FAULT_UNSUPPORTED, "the kernels were compiled for another GPU"},
    {CUDA_ERROR_NO_DEVICE, FAULT_CRASH, "no GPU is visible; check nvidia-smi and CUDA_VISIBLE_DEVICES"},
    {CUDA_ERROR_STUB_LIBRARY, FAULT_CRASH, "libcuda.so.1 is the toolkit's stub; take its folder off LD_LIBRARY_PATH"},
    {CUDA_ERROR_DEVICE_UNAVAILABLE, FAULT_CRASH, "another process has the GPU to itself; see nvidia-smi"},
    {CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, FAULT_CRASH, "libcuda and the kernel module differ in version; reboot"},
};

static Failure explain(CUresult result) {
    for (size_t i = 0; i < COUNT_OF(FAILURES); i++)
        if (FAILURES[i].result == result) return FAILURES[i];
    return (Failure){result, FAULT_CRASH, "the driver failed"};
}

bool driver_require(const Driver *driver, CUresult result, const char *action, Error *error) {
    if (result == CUDA_SUCCESS) return true;
    const char *name = NULL;
    if (driver->cuGetErrorName(result, &name) != CUDA_SUCCESS || !name) name = "CUDA error";
    return error_set(error, "could not %s: %s (%s, %d)", action, explain(result).meaning, name, (int)result);
}

bool driver_judge(const Driver *driver, CUresult result, const char *action, Fault *fault) {
    if (result == CUDA_SUCCESS) return true;
    Error error;
    driver_require(driver, result, action, &error);
    return fault_set(fault, explain(result).kind, 0, "the GPU %s", error.message);
}

/* A cubin loads on any driver of its toolkit's major version or later (CUDA Compatibility, "Minor Version
 * Compatibility"). */
static bool check_version(const Driver *driver, Error *error) {
    int version = 0, needed = CUDA_VERSION / 1000;
    if (!driver_require(driver, driver->cuDriverGetVersion(&version), "read the driver's version", error)) return false;
    if (version / 1000 >= needed) return true;
    return error_set(error,
                     "the NVIDIA driver supports CUDA %d.%d, but whet was built with CUDA %d; update the driver, or "
                     "rebuild whet with -DWHET_CUDA_ROOT set to an older toolkit",
                     version / 1000, version % 1000 / 10, needed);
}

GpuStatus driver_start(Driver *driver, Error *error) {
    Error cause;
    void *library = library_open("libcuda.so.1", &cause);
    if (!library) {
        error_write(error, "no NVIDIA driver was found (%s); install one, or give the container a GPU", cause.message);
        return GPU_ABSENT;
    }
    if (!library_bind(library, SYMBOLS, COUNT_OF(SYMBOLS), driver, &cause)) {
        error_write(error, "the NVIDIA driver is too old (%s); update it", cause.message);
        return GPU_UNUSABLE;
    }
    CUresult result = driver->cuInit(0);
    if (!driver_require(driver, result, "start the NVIDIA driver", error))
        return result == CUDA_ERROR_NO_DEVICE || result == CUDA_ERROR_STUB_LIBRARY ? GPU_ABSENT : GPU_UNUSABLE;
    return check_version(driver, error) ? GPU_READY : GPU_UNUSABLE;
}
