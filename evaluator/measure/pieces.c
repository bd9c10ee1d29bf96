#include "evaluator/measure/pieces.h"

#include "evaluator/audit/trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TRIAL_STEPS = 3 };

static Sizes with_length(Sizes sizes, size_t dimension, int64_t length) {
    sizes.of[dimension] = length;
    return sizes;
}

/* The elements that a slice has of a tensor which leads with the dimension, or all of any other. */
static Span slice_of(const Tensor *tensor, const Sizes *sizes, size_t dimension, int64_t first, int64_t length) {
    Sizes piece = with_length(*sizes, dimension, length);
    size_t whole = (size_t)tensor_elements(tensor, sizes), count = (size_t)tensor_elements(tensor, &piece);
    return (Span){count == whole ? 0 : whole / (size_t)sizes->of[dimension] * (size_t)first, count};
}

static bool has_slices(const Problem *problem, const Sizes *sizes, const Sizes *piece, size_t dimension) {
    for (const Tensor *tensor = problem->tensors; tensor < problem->tensors + problem->tensor_count; tensor++) {
        int64_t whole[PROBLEM_MAX_RANK], part[PROBLEM_MAX_RANK];
        size_t rank = tensor_extents(tensor, sizes, whole);
        tensor_extents(tensor, piece, part);
        bool leads = rank && whole[0] * piece->of[dimension] == part[0] * sizes->of[dimension];
        if ((!leads && tensor->role == TENSOR_OUTPUT) ||
            memcmp(whole + leads, part + leads, (rank - leads) * sizeof *whole) != 0)
            return false;
    }
    return true;
}

/* Whether the oracle gives for one step of a trial what it gave there for the whole. */
static bool slice_agrees(Runner *oracle, const Trial *whole, Trial *slice, size_t dimension, int64_t first) {
    const Problem *problem = oracle->problem;
    int64_t length = slice->sizes.of[dimension];
    for (size_t i = 0; i < problem->tensor_count; i++) {
        const Tensor *tensor = &problem->tensors[i];
        Span span = slice_of(tensor, &whole->sizes, dimension, first, length);
        if (tensor->role != TENSOR_OUTPUT)
            memcpy(slice->tensors[i], (char *)whole->tensors[i] + span.first * tensor->dtype->bytes,
                   span.count * tensor->dtype->bytes);
    }
    Fault fault;
    bool same = trial_solve(slice, oracle, &fault);
    for (size_t i = 0; same && i < problem->tensor_count; i++) {
        Span span = slice_of(&problem->tensors[i], &whole->sizes, dimension, first, length);
        const Expected *a = whole->tensors[i], *b = slice->tensors[i];
        for (size_t j = 0; problem->tensors[i].role == TENSOR_OUTPUT && j < span.count; j++)
            same &= a[span.first + j].value == b[j].value ||
                    fabs(a[span.first + j].value - b[j].value) <= 1e-9 * fabs(b[j].value);
    }
    return same;
}

/* Shapes do not show a scan or a batch norm, so the oracle is tried at a small size: whole, and on each slice. */
static bool falls_apart(Runner *oracle, const Sizes *timed, size_t dimension) {
    const Problem *problem = oracle->problem;
    int64_t step = problem->dimensions[dimension].step;
    Sizes sizes = *timed;
    for (size_t i = 0; i < problem->dimension_count; i++)
        if (sizes.of[i] > TRIAL_STEPS * problem->dimensions[i].step)
            sizes.of[i] = TRIAL_STEPS * problem->dimensions[i].step;
    Sizes piece = with_length(sizes, dimension, step);
    if (sizes.of[dimension] == step || !has_slices(problem, &sizes, &piece, dimension)) return false;
    Trial whole, slice = {0};
    Fault fault;
    Random random = {0};
    bool same = trial_open(&whole, oracle, &sizes, INPUTS_SIGNED, &random, &fault) &&
                trial_open(&slice, oracle, &piece, INPUTS_SIGNED, &random, &fault);
    for (int64_t first = 0; same && first < sizes.of[dimension]; first += step)
        same = slice_agrees(oracle, &whole, &slice, dimension, first);
    trial_free(&whole);
    trial_free(&slice);
    return runner_withdraw(oracle, &fault) && same;
}

static bool run_oracle(const Pieces *pieces, const Runner *candidate, const Sizes *sizes, const Span *spans,
                       Fault *fault) {
    Runner *oracle = pieces->oracle;
    Device *device = oracle->device;
    bool ready = runner_declare(oracle, sizes, fault);
    for (size_t i = 0; ready && i < oracle->problem->tensor_count; i++) {
        if (oracle->tensors[i].role == ROLE_OUTPUT)
            ready = device->operations->allocate(device, &oracle->tensors[i], fault);
        else
            gpu_device_lend(device, oracle->tensors[i].buffer, candidate->device,
                            runner_address(candidate, i) + spans[i].first * oracle->problem->tensors[i].dtype->bytes);
    }
    Plan plan = {0};
    bool ran = ready && runner_plan(oracle, &plan, fault) && plan_replay(&plan, device, fault);
    for (size_t i = 0; !ran && i < plan.steps.count; i++)
        if (plan.steps.items[i].kind == STEP_ALLOCATE)
            device->operations->release(device, address_buffer(plan.steps.items[i].to));
    plan_free(&plan);
    return ran || trial_blame_oracle(fault);
}

static bool check_piece(const Pieces *pieces, Tools *tools, const Runner *candidate, int64_t first, int64_t length,
                        Fault *fault) {
    const Problem *problem = candidate->problem;
    Sizes sizes = pieces->length ? with_length(candidate->sizes, pieces->dimension, length) : candidate->sizes;
    Span *spans = memory_new(problem->tensor_count, sizeof *spans);
    for (size_t i = 0; i < problem->tensor_count; i++)
        spans[i] =
            slice_of(&problem->tensors[i], &candidate->sizes, pieces->dimension, first, sizes.of[pieces->dimension]);
    bool right = run_oracle(pieces, candidate, &sizes, spans, fault);
    for (size_t i = 0; right && i < problem->tensor_count; i++)
        right = problem->tensors[i].role != TENSOR_OUTPUT ||
                tools_compare(tools, candidate, pieces->oracle, i, spans[i], fault);
    free(spans);
    Fault later;
    return runner_withdraw(pieces->oracle, right ? fault : &later) && right;
}

/* The first time, it chooses the dimension that has the most steps. */
static bool halve(Pieces *pieces, const Sizes *sizes) {
    const Problem *problem = pieces->oracle->problem;
    int64_t steps = pieces->length / (pieces->length ? problem->dimensions[pieces->dimension].step : 1);
    for (size_t i = 0; !pieces->length && i < problem->dimension_count; i++) {
        if (sizes->of[i] / problem->dimensions[i].step <= steps || !falls_apart(pieces->oracle, sizes, i)) continue;
        pieces->dimension = i;
        steps = sizes->of[i] / problem->dimensions[i].step;
    }
    if (steps > 1) pieces->length = (steps + 1) / 2 * problem->dimensions[pieces->dimension].step;
    return steps > 1;
}

bool pieces_check(Pieces *pieces, Tools *tools, const Runner *candidate, Fault *fault) {
    for (int64_t first = 0;;) {
        int64_t rest = candidate->sizes.of[pieces->dimension] - first,
                length = pieces->length && pieces->length < rest ? pieces->length : rest;
        if (check_piece(pieces, tools, candidate, first, length, fault)) {
            if (length == rest) return true;
            first += length;
        } else if (fault->kind != FAULT_LIMIT || !halve(pieces, &candidate->sizes)) {
            return false;
        }
    }
}
