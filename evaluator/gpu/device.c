/* A GPU as a Device: it keeps the real pointer of each buffer, and puts those in place of a plan's addresses.
 *
 * Nothing that makes the driver wait for the GPU may fall between two launches, or it would be timed. So kernels and
 * variables are looked up when the device opens, and memory is freed only once the stream is empty. */
#include "evaluator/gpu/context.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    CUdeviceptr pointer; /* 0 if the buffer does not exist */
    bool owned;          /* from cuMemAlloc, and not part of the module */
} Buffer;

typedef struct {
    CUfunction function;
    uint32_t dynamic_shared; /* the most that the driver has been asked to allow */
} Kernel;

typedef struct {
    Device base;
    Gpu *gpu;
    const Driver *driver;
    const PtxModule *module;
    CUmodule image;
    Kernel *kernels; /* one for each of the module's functions */
    LIST(CUdeviceptr) released;
    Arena in_flight; /* relocated bytes, which the driver may read until the stream is empty */
    Buffer buffers[ADDRESS_BUFFERS];
} GpuDevice;

static GpuDevice *self(Device *device) { return (GpuDevice *)device; }

Gpu *gpu_of_device(Device *device) { return self(device)->gpu; }

/* A word that names no live buffer is kept: it is either data, or a dangling pointer on which the GPU will fault. */
static CUdeviceptr relocate_word(const GpuDevice *device, uint64_t word) {
    CUdeviceptr pointer = device->buffers[address_buffer(word)].pointer;
    return pointer ? pointer + (uint64_t)address_offset(word) : word;
}

/* A copy of `data`, with the words at `first`, `first` + 8 and so on relocated. */
static uint8_t *relocate_bytes(GpuDevice *device, const void *data, size_t bytes, size_t first) {
    uint8_t *copy = arena_copy(&device->in_flight, data, bytes);
    for (size_t at = first; at + sizeof(uint64_t) <= bytes; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, copy + at, sizeof word);
        word = relocate_word(device, word);
        memcpy(copy + at, &word, sizeof word);
    }
    return copy;
}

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

static bool device_write(Device *base, Address to, const void *data, uint64_t bytes, bool relocate, Fault *fault) {
    GpuDevice *device = self(base);
    if (!bytes) return true;
    if (relocate) data = relocate_bytes(device, data, bytes, -to % sizeof(Address));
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

static CUresult allow_dynamic_shared(const Driver *driver, Kernel *kernel, uint32_t bytes) {
    if (bytes <= kernel->dynamic_shared) return CUDA_SUCCESS;
    kernel->dynamic_shared = bytes;
    return driver->cuFuncSetAttribute(kernel->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)bytes);
}

/* One pointer to each parameter: the only form that a cooperative launch takes. */
static void **relocate_parameters(GpuDevice *device, const Launch *launch) {
    size_t count = launch->kernel->parameter_count;
    if (!count) return NULL;
    uint8_t *bytes = relocate_bytes(device, launch->parameters, launch->parameter_bytes, 0);
    void **parameters = arena_new(&device->in_flight, count, sizeof *parameters);
    for (size_t i = 0; i < count; i++) parameters[i] = bytes + ptx_parameter_offset(launch->kernel, i);
    return parameters;
}

static CUresult start_kernel(GpuDevice *device, CUfunction function, const Launch *launch) {
    const uint32_t *grid = launch->grid, *block = launch->block;
    void **parameters = relocate_parameters(device, launch);
    CUstream stream = device->gpu->stream;
    if (launch->cooperative)
        return device->driver->cuLaunchCooperativeKernel(function, grid[0], grid[1], grid[2], block[0], block[1],
                                                         block[2], launch->dynamic_shared, stream, parameters);
    return device->driver->cuLaunchKernel(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                                          launch->dynamic_shared, stream, parameters, NULL);
}

static bool device_launch(Device *base, const Launch *launch, Fault *fault) {
    GpuDevice *device = self(base);
    Kernel *kernel = &device->kernels[launch->kernel - device->module->functions];
    if (!kernel->function) return fault_set(fault, FAULT_CRASH, 0, "the cubin has no kernel %s", launch->kernel->name);
    CUresult result = allow_dynamic_shared(device->driver, kernel, launch->dynamic_shared);
    if (result == CUDA_SUCCESS) result = start_kernel(device, kernel->function, launch);
    if (result == CUDA_ERROR_INVALID_VALUE)
        return fault_set(fault, FAULT_BAD_LAUNCH, 0,
                         "the GPU refused the launch's grid, block or shared memory size (CUDA_ERROR_INVALID_VALUE)");
    return driver_judge(device->driver, result, "launch a kernel", fault);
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
