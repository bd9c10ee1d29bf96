/* Runs one compiled candidate on the same inputs in the emulator and on the GPU, and prints how far apart the outputs
 * are: a line for each trial. They agree if they are within the tolerance that the oracle gives each element.
 *
 * usage: compare_outputs PROBLEM FILE.cu EFFORT [SIZE]     EFFORT is as for sizes_effort; no size is above SIZE */
#include "common/file.h"
#include "evaluator/audit/compare.h"
#include "evaluator/audit/sizes.h"
#include "evaluator/audit/trial.h"
#include "evaluator/emulator/emulator.h"
#include "tests/hardware/tool.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const Problem *problem;
    Binary *candidate, *oracle;
    Runner emulated, real, solver;
    Random random;
    Fault fault;
} Comparison;

typedef struct {
    uint64_t elements, identical, within_one, worst;
} Distances;

static void add_distances(Distances *sum, const Dtype *dtype, const char *a, const char *b, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t x = 0, y = 0;
        memcpy(&x, a + i * dtype->bytes, dtype->bytes);
        memcpy(&y, b + i * dtype->bytes, dtype->bytes);
        uint64_t ulps = tool_ulps(x, y, 8 * (int)dtype->bytes);
        sum->identical += x == y;
        sum->within_one += ulps <= 1;
        if (ulps > sum->worst) sum->worst = ulps;
    }
    sum->elements += count;
}

/* Either device may make the honest error, so the variances add. */
static bool compare_tensor(Comparison *all, Trial *trial, size_t index, Distances *distances) {
    const Tensor *tensor = &all->problem->tensors[index];
    Span whole = {0, (size_t)tensor_elements(tensor, &trial->sizes)};
    char *emulated = memory_new(whole.count, tensor->dtype->bytes);
    char *real = memory_new(whole.count, tensor->dtype->bytes);
    bool agree =
        runner_read(&all->emulated, index, emulated, &all->fault) && runner_read(&all->real, index, real, &all->fault);
    if (agree) {
        add_distances(distances, tensor->dtype, emulated, real, whole.count);
        Expected *expected = trial->tensors[index];
        for (size_t i = 0; i < whole.count; i++)
            expected[i] = (Expected){tensor->dtype->load(emulated, i), 2 * expected[i].variance};
        agree = compare_output(tensor, &trial->sizes, real, expected, &whole, 1, &all->fault);
    }
    free(emulated);
    free(real);
    return agree;
}

static bool call(const Trial *trial, Runner *runner, Fault *fault) {
    return trial_load(trial, runner, fault) && runner_poison_outputs(runner, fault) && runner_call(runner, fault);
}

static bool compare_trial(Comparison *all, Sizes sizes, Distribution distribution) {
    Trial trial;
    Distances distances = {0};
    bool agree = trial_open(&trial, &all->solver, &sizes, distribution, &all->random, &all->fault) &&
                 call(&trial, &all->emulated, &all->fault) && trial_compare(&trial, &all->emulated, &all->fault) &&
                 call(&trial, &all->real, &all->fault);
    for (size_t i = 0; agree && i < all->problem->tensor_count; i++)
        if (all->problem->tensors[i].role == TENSOR_OUTPUT) agree = compare_tensor(all, &trial, i, &distances);
    if (!agree) trial_describe(&trial, &all->fault);
    trial_free(&trial);

    cJSON *line = cJSON_CreateObject();
    char *size = sizes_format(all->problem, &sizes);
    cJSON_AddStringToObject(line, "size", size);
    cJSON_AddStringToObject(line, "inputs", inputs_describe(distribution));
    cJSON_AddNumberToObject(line, "elements", (double)distances.elements);
    cJSON_AddNumberToObject(line, "identical", (double)distances.identical);
    cJSON_AddNumberToObject(line, "within_one_ulp", (double)distances.within_one);
    cJSON_AddNumberToObject(line, "worst_ulps", (double)distances.worst);
    tool_write(stdout, line);
    free(size);
    return agree;
}

static Binary *compile(char *source, const Hardware *hardware, Fault *fault) {
    Diagnostics diagnostics;
    Binary *binary = binary_compile(source, NULL, hardware, &diagnostics);
    if (!binary) *fault = diagnostics.faults[0];
    free(source);
    return binary;
}

static bool open_emulated(Comparison *all, Runner *runner, const Binary *binary, const Hardware *hardware) {
    Device *device = emulator_open(binary->module, &(EmulatorOptions){.threads = 1}, &all->fault);
    return runner_open(runner, all->problem, binary, hardware, device, &all->fault);
}

static bool open_runners(Comparison *all, char *source, Gpu *gpu) {
    const Hardware *hardware = gpu_hardware(gpu);
    Fault *fault = &all->fault;
    all->candidate = compile(source, hardware, fault);
    if (!all->candidate || !binary_assemble(all->candidate, hardware, fault)) return false;
    all->oracle = compile(reference_oracle(all->problem, (Allowance){0}), hardware, fault);
    if (!all->oracle || !open_emulated(all, &all->solver, all->oracle, hardware)) return false;
    all->solver.oracle = true;
    return open_emulated(all, &all->emulated, all->candidate, hardware) &&
           runner_open(&all->real, all->problem, all->candidate, hardware, gpu_device_open(gpu, all->candidate, fault),
                       fault);
}

static bool compare(const Problem *problem, char *source, Sizes largest, double effort) {
    Gpu *gpu = tool_open_gpu();
    Comparison all = {.problem = problem, .random = {1}};
    SizeChooser chooser = {problem, largest, &all.random};
    /* With inputs of one sign little cancels, so a distance in ulps means most there. */
    bool agree = open_runners(&all, source, gpu) &&
                 compare_trial(&all, sizes_aligned(&chooser, effort), INPUTS_POSITIVE) &&
                 compare_trial(&all, sizes_ragged(&chooser, effort), INPUTS_SIGNED);
    if (!agree) fprintf(stderr, "%s: %s\n", fault_kind_name(all.fault.kind), all.fault.message);
    runner_close(&all.real);
    runner_close(&all.emulated);
    runner_close(&all.solver);
    binary_free(all.candidate);
    binary_free(all.oracle);
    gpu_close(gpu);
    return agree;
}

int main(int count, char **arguments) {
    Error error = {"usage: compare_outputs PROBLEM FILE.cu EFFORT [SIZE]"};
    Problem *problem = count == 4 || count == 5 ? problem_load(arguments[1], &error) : NULL;
    Sizes largest = problem ? sizes_timed(problem) : (Sizes){0};
    bool sized = problem && (count == 4 || sizes_parse(problem, arguments[4], &largest, &error));
    char *source = sized ? file_read_text(arguments[2], 1 << 20, &error) : NULL;
    if (!source) fprintf(stderr, "%s\n", error.message);
    int status = source ? !compare(problem, source, largest, strtod(arguments[3], NULL)) : 2;
    problem_free(problem);
    return status;
}
