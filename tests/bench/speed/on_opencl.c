/* PoCL, or Oclgrind if the program runs under `oclgrind`. Each takes its threads and its checks from outside. */
#include "tests/bench/speed/backend.h"

#include "common/file.h"
#include "common/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* clang-tidy reads this file on machines without OpenCL too. */
#if __has_include(<CL/cl.h>)
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

enum { MAX_PLATFORMS = 16 };

struct Backend {
    char name[128];
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel;
    cl_mem tensors[WORKLOAD_MAX_TENSORS], output;
    size_t output_bytes, global[2], local[2];
};

static bool went(cl_int status, const char *step, Error *error) {
    return status == CL_SUCCESS || error_set(error, "OpenCL error %d on %s", status, step);
}

static bool find_device(Backend *backend, Error *error) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof backend->name, backend->name, NULL);
        if (strcmp(backend->name, "Portable Computing Language") == 0 || strcmp(backend->name, "Oclgrind") == 0)
            return went(clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &backend->device, NULL), "finding a CPU",
                        error);
    }
    return error_set(error, "neither PoCL nor Oclgrind is there; run `scripts/setup bench`");
}

static bool build(Backend *backend, const char *source, Error *error) {
    cl_int status;
    backend->context = clCreateContext(NULL, 1, &backend->device, NULL, NULL, &status);
    if (!went(status, "making a context", error)) return false;
    backend->queue = clCreateCommandQueue(backend->context, backend->device, 0, &status);
    if (!went(status, "making a queue", error)) return false;
    backend->program = clCreateProgramWithSource(backend->context, 1, &source, NULL, &status);
    return went(status, "reading the kernels", error) &&
           went(clBuildProgram(backend->program, 0, NULL, NULL, NULL, NULL), "building the kernels", error);
}

Backend *backend_open(const BackendOptions *options, Error *error) {
    if (options->checks || options->threads != 1) {
        error_write(error, "OpenCL takes its threads from the environment, and its checks from `oclgrind`");
        return NULL;
    }
    Backend *backend = memory_new(1, sizeof *backend);
    char *source = file_read_text(KERNELS_FOLDER "/kernels.cl", 1 << 20, error);
    bool built = source && find_device(backend, error) && build(backend, source, error);
    free(source);
    if (built) return backend;
    backend_close(backend);
    return NULL;
}

void backend_close(Backend *backend) {
    if (!backend) return;
    for (size_t i = 0; i < WORKLOAD_MAX_TENSORS; i++)
        if (backend->tensors[i]) clReleaseMemObject(backend->tensors[i]);
    if (backend->kernel) clReleaseKernel(backend->kernel);
    if (backend->program) clReleaseProgram(backend->program);
    if (backend->queue) clReleaseCommandQueue(backend->queue);
    if (backend->context) clReleaseContext(backend->context);
    free(backend);
}

const char *backend_name(const Backend *backend) { return backend->name; }

bool backend_load(Backend *backend, const Workload *workload, Error *error) {
    cl_int status;
    backend->kernel = clCreateKernel(backend->program, workload->kernel, &status);
    cl_uint count = (cl_uint)workload->tensor_count;
    for (cl_uint i = 0; status == CL_SUCCESS && i < count; i++) {
        bool input = i + 1 < count;
        backend->output_bytes = workload->elements[i] * sizeof(float);
        backend->output = backend->tensors[i] =
            clCreateBuffer(backend->context, input ? CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE,
                           backend->output_bytes, input ? workload->tensors[i] : NULL, &status);
        if (status == CL_SUCCESS) status = clSetKernelArg(backend->kernel, i, sizeof(cl_mem), &backend->tensors[i]);
    }
    if (status == CL_SUCCESS) status = clSetKernelArg(backend->kernel, count, sizeof workload->n, &workload->n);
    for (size_t axis = 0; axis < 2; axis++) {
        backend->local[axis] = workload->block[axis];
        backend->global[axis] = backend->local[axis] * workload->grid[axis];
    }
    return went(status, "setting the arguments", error);
}

bool backend_poison(Backend *backend, Error *error) {
    return went(clEnqueueFillBuffer(backend->queue, backend->output, &(float){NAN}, sizeof(float), 0,
                                    backend->output_bytes, 0, NULL, NULL),
                "filling the output", error) &&
           went(clFinish(backend->queue), "filling the output", error);
}

bool backend_run(Backend *backend, Error *error) {
    return went(clEnqueueNDRangeKernel(backend->queue, backend->kernel, 2, NULL, backend->global, backend->local, 0,
                                       NULL, NULL),
                "launching", error) &&
           went(clFinish(backend->queue), "running", error);
}

bool backend_read(Backend *backend, float *output, Error *error) {
    return went(
        clEnqueueReadBuffer(backend->queue, backend->output, CL_TRUE, 0, backend->output_bytes, output, 0, NULL, NULL),
        "reading the output", error);
}
#endif
