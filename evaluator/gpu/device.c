/* A GPU as a Device: it keeps the real pointer of each buffer, and puts those in place of a plan's addresses.
 *
 * Nothing that makes the driver wait for the GPU may fall between two launches, or it would be timed. So kernels and
 * variables are looked up when the device opens, and memory is freed only once the stream is empty. */
#include "evaluator/gpu/device.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>

static GpuDevice *self(Device *device) { return (GpuDevice *)device; }

Gpu *gpu_of_device(Device *device) { return self(device)->gpu; }

static CUresult drain(GpuDevice *device) {
    CUresult result = gpu_wait(device->gpu);
    arena_free(&device->in_flight);
    return result;
}

static CUresult free_released(GpuDevice *device) {
    CUresult result = CUDA_SUCCESS;
    size_t kept = 0;
    for (size_t i = 0; i < device->owned.count; i++) {
        const Guarded *guarded = &device->owned.items[i];
        CUresult freed = guarded->released ? device->driver->cuMemFree(guarded->base) : CUDA_SUCCESS;
        if (result == CUDA_SUCCESS) result = freed;
        if (!guarded->released) device->owned.items[kept++] = *guarded;
    }
    device->owned.count = kept;
    return result;
}

static bool device_synchronize(Device *base, Fault *fault) {
    GpuDevice *device = self(base);
    bool sound = driver_judge(device->driver, drain(device), "finish its work", fault);
    for (size_t i = 0; sound && device->launched && i < device->owned.count; i++)
        sound = guarded_check(device->gpu, &device->owned.items[i], fault);
    device->launched = false;
    CUresult freed = free_released(device);
    return sound && driver_judge(device->driver, freed, "free memory", fault);
}

static void device_release(Device *base, uint32_t buffer) {
    GpuDevice *device = self(base);
    for (size_t i = 0; device->pointers[buffer] && i < device->owned.count; i++)
        device->owned.items[i].released |= device->owned.items[i].allocation.buffer == buffer;
    device->pointers[buffer] = 0;
}

void gpu_device_lend(Device *to, uint32_t buffer, Device *from, Address address) {
    self(to)->pointers[buffer] = relocate_word(self(from), address);
}

static bool device_fill(Device *base, Address to, uint8_t value, uint64_t bytes, Fault *fault) {
    GpuDevice *device = self(base);
    if (!bytes) return true;
    CUresult result = device->driver->cuMemsetD8Async(relocate_word(device, to), value, bytes, device->gpu->stream);
    return driver_judge(device->driver, result, "set memory", fault);
}

static bool device_allocate(Device *base, const Allocation *allocation, Fault *fault) {
    GpuDevice *device = self(base);
    if (device->pointers[allocation->buffer]) {
        device_release(base, allocation->buffer);
        if (!device_synchronize(base, fault)) return false;
    }
    Guarded guarded;
    CUresult result = guarded_allocate(device->gpu, allocation, &guarded);
    if (guarded.base) LIST_APPEND(device->owned, guarded);
    device->pointers[allocation->buffer] = guarded.pointer;
    if (driver_judge(device->driver, result, "allocate memory", fault)) return true;
    fault_append(fault, ", for %s (%llu bytes)", allocation->name, (unsigned long long)allocation->bytes);
    return false;
}

static bool device_copy(Device *base, Address to, Address from, uint64_t bytes, Fault *fault) {
    GpuDevice *device = self(base);
    if (!bytes) return true;
    CUresult result = device->driver->cuMemcpyDtoDAsync(relocate_word(device, to), relocate_word(device, from), bytes,
                                                        device->gpu->stream);
    return driver_judge(device->driver, result, "copy memory", fault);
}

static bool device_fill_rows(Device *base, Address to, uint8_t value, const Rows *rows, Fault *fault) {
    GpuDevice *device = self(base);
    CUresult result = device->driver->cuMemsetD2D8Async(relocate_word(device, to), rows->to_pitch, value, rows->bytes,
                                                        rows->count, device->gpu->stream);
    return driver_judge(device->driver, result, "set rows of memory", fault);
}

static bool device_copy_rows(Device *base, Address to, Address from, const Rows *rows, Fault *fault) {
    GpuDevice *device = self(base);
    CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                          .srcDevice = relocate_word(device, from),
                          .srcPitch = rows->from_pitch,
                          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .dstDevice = relocate_word(device, to),
                          .dstPitch = rows->to_pitch,
                          .WidthInBytes = rows->bytes,
                          .Height = rows->count};
    return driver_judge(device->driver, device->driver->cuMemcpy2DAsync(&copy, device->gpu->stream),
                        "copy rows of memory", fault);
}

static bool device_write(Device *base, Address to, const void *data, uint64_t bytes, bool relocate, Fault *fault) {
    GpuDevice *device = self(base);
    if (!bytes) return true;
    if (relocate) data = relocate_bytes(device, data, bytes, -to % sizeof(Address), fault);
    if (!data) return false;
    CUresult result = device->driver->cuMemcpyHtoDAsync(relocate_word(device, to), data, bytes, device->gpu->stream);
    /* The caller's own bytes may be gone once this returns. */
    if (result == CUDA_SUCCESS && !relocate) result = drain(device);
    return driver_judge(device->driver, result, "take data from the host", fault);
}

static bool device_read(Device *base, void *data, Address from, uint64_t bytes, Fault *fault) {
    GpuDevice *device = self(base);
    if (!bytes) return true;
    CUresult result = device->driver->cuMemcpyDtoHAsync(data, relocate_word(device, from), bytes, device->gpu->stream);
    if (result == CUDA_SUCCESS) result = drain(device);
    return driver_judge(device->driver, result, "give data to the host", fault);
}

void gpu_device_limit(Device *device, double seconds, int signal) {
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = signal};
    if (timer_create(CLOCK_MONOTONIC, &event, &self(device)->watchdog) == 0) self(device)->limit_seconds = seconds;
}

/* From the first launch, since a full queue makes a later one wait too. gpu_wait stops it. */
static void start_watchdog(GpuDevice *device) {
    double seconds = device->limit_seconds;
    if (!seconds || device->gpu->watchdog) return;
    device->gpu->watchdog = &device->watchdog;
    struct itimerspec setting = {.it_value = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)}};
    timer_settime(device->watchdog, 0, &setting, NULL);
}

static bool device_launch(Device *base, const Launch *launch, Fault *fault) {
    self(base)->launched = true;
    start_watchdog(self(base));
    return gpu_launch(self(base), launch, fault);
}

static void device_close(Device *base) {
    GpuDevice *device = self(base);
    for (size_t i = 0; i < device->owned.count; i++) device->owned.items[i].released = true;
    drain(device);
    free_released(device);
    if (device->image) device->driver->cuModuleUnload(device->image);
    if (device->limit_seconds) timer_delete(device->watchdog);
    free(device->owned.items);
    free(device->kernels);
    free(device);
}

static const DeviceOperations OPERATIONS = {
    .allocate = device_allocate,
    .release = device_release,
    .fill = device_fill,
    .copy = device_copy,
    .fill_rows = device_fill_rows,
    .copy_rows = device_copy_rows,
    .write = device_write,
    .read = device_read,
    .launch = device_launch,
    .synchronize = device_synchronize,
    .close = device_close,
};

static bool find_kernels(GpuDevice *device, Fault *fault) {
    for (size_t i = 0; i < device->module->function_count; i++) {
        const PtxFunction *function = &device->module->functions[i];
        if (!function->is_kernel) continue;
        CUfunction found = NULL;
        CUresult result = device->driver->cuModuleGetFunction(&found, device->image, function->name);
        if (result == CUDA_ERROR_NOT_FOUND) continue;
        if (!driver_judge(device->driver, result, "load a kernel", fault)) return false;
        device->kernels[i].function = found;
    }
    return true;
}

/* A variable that no kernel uses may be left out of the cubin, and yet `solve` may copy to it or pass its address. */
static bool supply_variable(GpuDevice *device, const PtxVariable *variable, uint32_t buffer, Fault *fault) {
    Allocation allocation = {.buffer = buffer, .bytes = variable->bytes, .role = ROLE_VARIABLE, .name = "a variable"};
    Address start = address_make(buffer, 0);
    Device *base = &device->base;
    return device_allocate(base, &allocation, fault) && device_fill(base, start, 0, variable->bytes, fault) &&
           (!variable->initial || device_write(base, start, variable->initial, variable->initial_bytes, false, fault));
}

static bool find_variable(GpuDevice *device, size_t index, Fault *fault) {
    const PtxVariable *variable = &device->module->variables[index];
    if (variable->space != PTX_GLOBAL && variable->space != PTX_CONST) return true;
    uint32_t buffer = BUFFER_VARIABLES + (uint32_t)index;
    CUresult result = device->driver->cuModuleGetGlobal(&device->pointers[buffer], NULL, device->image, variable->name);
    if (result == CUDA_ERROR_NOT_FOUND) return supply_variable(device, variable, buffer, fault);
    return driver_judge(device->driver, result, "find a variable", fault);
}

static bool load_image(GpuDevice *device, const void *cubin, Fault *fault) {
    CUresult result = device->driver->cuModuleLoadData(&device->image, cubin);
    if (!driver_judge(device->driver, result, "load the cubin", fault) || !find_kernels(device, fault)) return false;
    for (size_t i = 0; i < device->module->variable_count && i < BUFFER_MAX_VARIABLES; i++)
        if (!find_variable(device, i, fault)) return false;
    return true;
}

Device *gpu_device_open(Gpu *gpu, const Binary *binary, Fault *fault) {
    GpuDevice *device = memory_new(1, sizeof *device);
    device->base.operations = &OPERATIONS;
    device->gpu = gpu;
    device->driver = &gpu->driver;
    device->module = binary->module;
    device->kernels = memory_new(binary->module->function_count, sizeof *device->kernels);
    if (load_image(device, binary->cubin, fault)) return &device->base;
    device_close(&device->base);
    return NULL;
}
