/* A GPU as a Device: it keeps the real pointer of each buffer, and puts those in place of a plan's addresses.
 *
 * Nothing that makes the driver wait for the GPU may fall between two launches, or it would be timed. So kernels and
 * variables are looked up when the device opens, and memory is freed only once the stream is empty. */
#include "evaluator/gpu/device.h"

#include <stdlib.h>

static GpuDevice *self(Device *device) { return (GpuDevice *)device; }

Gpu *gpu_of_device(Device *device) { return self(device)->gpu; }

static CUresult drain(GpuDevice *device) {
    CUresult result = gpu_wait(device->gpu);
    for (size_t i = 0; i < device->released.count; i++) {
        CUresult freed = device->driver->cuMemFree(device->released.items[i]);
        if (result == CUDA_SUCCESS) result = freed;
    }
    device->released.count = 0;
    arena_free(&device->in_flight);
    return result;
}

static bool device_synchronize(Device *base, Fault *fault) {
    return driver_judge(self(base)->driver, drain(self(base)), "finish its work", fault);
}

static void device_release(Device *base, uint32_t buffer) {
    GpuDevice *device = self(base);
    if (!device->buffers[buffer].owned) return;
    LIST_APPEND(device->released, device->buffers[buffer].pointer);
    device->buffers[buffer] = (Buffer){0};
}

static bool device_fill(Device *base, Address to, uint8_t value, uint64_t bytes, Fault *fault) {
    GpuDevice *device = self(base);
    if (!bytes) return true;
    CUresult result = device->driver->cuMemsetD8Async(relocate_word(device, to), value, bytes, device->gpu->stream);
    return driver_judge(device->driver, result, "set memory", fault);
}

static bool device_allocate(Device *base, const Allocation *allocation, Fault *fault) {
    GpuDevice *device = self(base);
    device_release(base, allocation->buffer);
    if (device->released.count && !device_synchronize(base, fault)) return false;
    CUdeviceptr pointer = 0;
    CUresult result = device->driver->cuMemAlloc(&pointer, allocation->bytes ? allocation->bytes : 1);
    if (!driver_judge(device->driver, result, "allocate memory", fault)) {
        fault_append(fault, ", for %s (%llu bytes)", allocation->name, (unsigned long long)allocation->bytes);
        return false;
    }
    device->buffers[allocation->buffer] = (Buffer){pointer, true};
    return device_fill(base, address_make(allocation->buffer, 0), DEVICE_POISON, allocation->bytes, fault);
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

static bool device_launch(Device *base, const Launch *launch, Fault *fault) {
    return gpu_launch(self(base), launch, fault);
}

static void device_close(Device *base) {
    GpuDevice *device = self(base);
    for (uint32_t buffer = 0; buffer < ADDRESS_BUFFERS; buffer++) device_release(base, buffer);
    drain(device);
    if (device->image) device->driver->cuModuleUnload(device->image);
    free(device->released.items);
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
    CUresult result =
        device->driver->cuModuleGetGlobal(&device->buffers[buffer].pointer, NULL, device->image, variable->name);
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
