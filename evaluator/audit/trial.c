#include "evaluator/audit/trial.h"

#include "evaluator/audit/compare.h"
#include "evaluator/audit/sizes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NARROWINGS = 4 };

static bool is_input(const Trial *trial, size_t tensor) {
    return trial->problem->tensors[tensor].role != TENSOR_OUTPUT;
}

static size_t elements_of(const Trial *trial, size_t tensor) {
    return (size_t)tensor_elements(&trial->problem->tensors[tensor], &trial->sizes);
}

static void *obtain(size_t count, size_t size, Fault *fault) {
    void *data = calloc(count + 1, size);
    if (!data) fault_write(fault, FAULT_LIMIT, 0, "this machine has no room for a tensor of %zu bytes", count * size);
    return data;
}

bool trial_blame_oracle(Fault *fault) {
    Fault cause = *fault;
    return fault_set(fault, cause.kind == FAULT_LIMIT || cause.kind == FAULT_HANG ? FAULT_LIMIT : FAULT_CRASH, 0,
                     "whet's oracle could not run: %s", cause.message);
}

void trial_draw(Trial *trial, Random *random) {
    for (size_t i = 0; i < trial->problem->tensor_count; i++) {
        const Tensor *tensor = &trial->problem->tensors[i];
        int64_t extents[PROBLEM_MAX_RANK];
        size_t rank = tensor_extents(tensor, &trial->sizes, extents);
        if (is_input(trial, i))
            inputs_fill(trial->tensors[i], tensor->dtype, elements_of(trial, i), rank ? (size_t)extents[rank - 1] : 1,
                        trial->distribution, trial->limit, random);
    }
}

void trial_change_element(Trial *trial, size_t tensor, Random *random) {
    const Dtype *dtype = trial->problem->tensors[tensor].dtype;
    size_t element = random_below(random, elements_of(trial, tensor));
    double old = dtype->load(trial->tensors[tensor], element),
           size = fmin(trial->limit, 4) * (1 - random_unit(random) / 4);
    dtype->store(trial->tensors[tensor], element, !dtype->roundoff ? !old : old > 0 ? -size : size);
}

void trial_swap_elements(Trial *trial, size_t tensor, Random *random) {
    const Dtype *dtype = trial->problem->tensors[tensor].dtype;
    void *data = trial->tensors[tensor];
    size_t first = random_below(random, elements_of(trial, tensor)),
           second = random_below(random, elements_of(trial, tensor));
    double kept = dtype->load(data, first);
    dtype->store(data, first, dtype->load(data, second));
    dtype->store(data, second, kept);
}

bool trial_load(const Trial *trial, Runner *runner, Fault *fault) {
    bool same = runner->tensors[0].buffer && sizes_equal(trial->problem, &runner->sizes, &trial->sizes);
    if (!same && !runner_resize(runner, &trial->sizes, fault)) return false;
    for (size_t i = 0; i < trial->problem->tensor_count; i++)
        if (is_input(trial, i) && !runner_write(runner, i, trial->tensors[i], fault)) return false;
    return true;
}

bool trial_solve(Trial *trial, Runner *oracle, Fault *fault) {
    bool solved =
        trial_load(trial, oracle, fault) && runner_poison_outputs(oracle, fault) && runner_call(oracle, fault);
    for (size_t i = 0; solved && i < trial->problem->tensor_count; i++)
        solved = is_input(trial, i) || runner_read(oracle, i, trial->tensors[i], fault);
    return solved || trial_blame_oracle(fault);
}

/* Half of the range is left for partial results. */
static bool overflows(const Trial *trial) {
    for (size_t i = 0; i < trial->problem->tensor_count; i++) {
        const Dtype *dtype = trial->problem->tensors[i].dtype;
        const Expected *expected = trial->tensors[i];
        for (size_t j = 0, count = is_input(trial, i) || !dtype->roundoff ? 0 : elements_of(trial, i); j < count; j++)
            if (isfinite(expected[j].value) && fabs(expected[j].value) > dtype->largest / 2) return true;
    }
    return false;
}

bool trial_open(Trial *trial, Runner *oracle, const Sizes *sizes, Distribution distribution, Random *random,
                Fault *fault) {
    const Problem *problem = oracle->problem;
    *trial = (Trial){problem, *sizes, distribution, INPUTS_LIMIT, memory_new(problem->tensor_count, sizeof(void *))};
    for (size_t i = 0; i < problem->tensor_count; i++) {
        trial->tensors[i] = obtain(elements_of(trial, i),
                                   is_input(trial, i) ? problem->tensors[i].dtype->bytes : sizeof(Expected), fault);
        if (!trial->tensors[i]) return false;
    }
    for (int narrowings = 0;; narrowings++) {
        trial_draw(trial, random);
        if (!trial_solve(trial, oracle, fault)) return false;
        if (narrowings == MAX_NARROWINGS || !overflows(trial)) return true;
        trial->limit /= 8;
    }
}

void trial_free(Trial *trial) {
    for (size_t i = 0; trial->tensors && i < trial->problem->tensor_count; i++) free(trial->tensors[i]);
    free(trial->tensors);
    trial->tensors = NULL;
}

bool trial_compare(const Trial *trial, Runner *candidate, Fault *fault) {
    bool right = true;
    for (size_t i = 0; right && i < trial->problem->tensor_count; i++) {
        if (is_input(trial, i)) continue;
        const Tensor *tensor = &trial->problem->tensors[i];
        Span all = {0, elements_of(trial, i)};
        void *got = obtain(all.count, tensor->dtype->bytes, fault);
        right = got && runner_read(candidate, i, got, fault) &&
                compare_output(tensor, &trial->sizes, got, trial->tensors[i], &all, 1, fault);
        free(got);
    }
    return right;
}

bool trial_check_inputs(const Trial *trial, Runner *candidate, Fault *fault) {
    bool intact = true;
    for (size_t i = 0; intact && i < trial->problem->tensor_count; i++) {
        if (!is_input(trial, i)) continue;
        const Allocation *input = &candidate->tensors[i];
        void *got = obtain(input->bytes, 1, fault);
        intact = got && runner_read(candidate, i, got, fault) &&
                 (memcmp(got, trial->tensors[i], input->bytes) == 0 ||
                  fault_set(fault, FAULT_INPUT_MODIFIED, 0, "the input %s has changed; it is read-only", input->name));
        free(got);
    }
    return intact;
}

void trial_describe(const Trial *trial, Fault *fault) {
    char *sizes = sizes_format(trial->problem, &trial->sizes);
    fault_append(fault, "; at %s, with %s", sizes, inputs_describe(trial->distribution));
    free(sizes);
}
