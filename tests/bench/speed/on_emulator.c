#include "tests/bench/speed/backend.h"

#include "common/file.h"
#include "common/memory.h"
#include "evaluator/audit/shadow/shadow.h"
#include "evaluator/compile/binary.h"
#include "evaluator/emulator/emulator.h"

#include <stdlib.h>
#include <string.h>

/* As many as an H100 holds of these blocks. */
enum { RESIDENT_BLOCKS = 132 * 8 };

struct Backend {
    bool checks;
    Binary *binary;
    Device *device;
    Allocation output;
    Launch launch;
    uint8_t parameters[WORKLOAD_MAX_TENSORS * sizeof(Address) + sizeof(int32_t)];
};

static bool report(const Fault *fault, Error *error) {
    return error_set(error, "%s at line %d: %s", fault_kind_name(fault->kind), fault->line, fault->message);
}

static Binary *compile(Error *error) {
    Hardware hardware;
    Diagnostics diagnostics;
    if (!hardware_find("H100", &hardware, error)) return NULL;
    char *source = file_read_text(KERNELS_FOLDER "/kernels.cu", 1 << 20, error);
    Binary *binary = source ? binary_compile(source, NULL, &hardware, &diagnostics) : NULL;
    if (source && !binary) report(diagnostics.faults, error);
    free(source);
    return binary;
}

Backend *backend_open(const BackendOptions *options, Error *error) {
    Backend *backend = memory_new(1, sizeof *backend);
    backend->checks = options->checks;
    backend->binary = compile(error);
    if (backend->binary) {
        Fault fault;
        backend->device =
            emulator_open(backend->binary->module, &(EmulatorOptions){.threads = options->threads}, &fault);
        if (backend->device) return backend;
        report(&fault, error);
    }
    backend_close(backend);
    return NULL;
}

void backend_close(Backend *backend) {
    if (!backend) return;
    if (backend->device) backend->device->operations->close(backend->device);
    binary_free(backend->binary);
    free(backend);
}

const char *backend_name(__attribute__((unused)) const Backend *backend) { return "whet"; }

bool backend_load(Backend *backend, const Workload *workload, Error *error) {
    Device *device = backend->device;
    Fault fault;
    size_t count = workload->tensor_count;
    for (size_t i = 0; i < count; i++) {
        Allocation tensor = {BUFFER_FIRST_FREE + (uint32_t)i, workload->elements[i] * sizeof(float),
                             i + 1 < count ? ROLE_INPUT : ROLE_OUTPUT, "a tensor"};
        if (!device->operations->allocate(device, &tensor, &fault)) return report(&fault, error);
        if (tensor.role == ROLE_INPUT)
            memcpy(emulator_memory(device, tensor.buffer), workload->tensors[i], tensor.bytes);
        else
            backend->output = tensor;
        memcpy(backend->parameters + i * sizeof(Address), &(Address){address_make(tensor.buffer, 0)}, sizeof(Address));
    }
    memcpy(backend->parameters + count * sizeof(Address), &workload->n, sizeof workload->n);
    backend->launch = (Launch){.kernel = ptx_find_function(backend->binary->module, workload->kernel),
                               .grid = {workload->grid[0], workload->grid[1], 1},
                               .block = {workload->block[0], workload->block[1], 1},
                               .parameters = backend->parameters,
                               .parameter_bytes = count * sizeof(Address) + sizeof workload->n,
                               .resident_blocks = RESIDENT_BLOCKS};
    return emulator_program(device, backend->launch.kernel, &fault) || report(&fault, error);
}

bool backend_poison(Backend *backend, __attribute__((unused)) Error *error) {
    memset(emulator_memory(backend->device, backend->output.buffer), DEVICE_POISON, backend->output.bytes);
    return true;
}

/* The shadow state is made and freed in each run, so all that the checks cost is timed. */
bool backend_run(Backend *backend, Error *error) {
    Device *device = backend->device;
    Fault fault;
    Shadow *shadow = backend->checks ? shadow_attach(device, true) : NULL;
    if (shadow) shadow_forget(shadow, &backend->output);
    bool clean = device->operations->launch(device, &backend->launch, &fault) || report(&fault, error);
    if (shadow && clean) {
        shadow_check_output(shadow, &backend->output);
        clean = !shadow_findings(shadow)->count || report(shadow_findings(shadow)->faults, error);
    }
    shadow_detach(shadow, device);
    return clean;
}

bool backend_read(Backend *backend, float *output, __attribute__((unused)) Error *error) {
    memcpy(output, emulator_memory(backend->device, backend->output.buffer), backend->output.bytes);
    return true;
}
