/* Runs the candidate whole, at a series of sizes and distributions, as one long-lived program would. */
#include "evaluator/audit/audit.h"
#include "evaluator/audit/sizes.h"
#include "evaluator/audit/trial.h"

#include <stdlib.h>

/* Budgets of sizes_effort. */
enum { TINY = 1 << 9, SMALL = 1 << 13, MEDIUM = 1 << 17, LARGE = 1 << 19, HUGE = 1 << 22 };

/* Far more than the slowest honest kernel needs at such a size; past it, a loop is endless. */
enum { BASE_OPS = 40 * 1000 * 1000, OPS_PER_EFFORT = 1000 };

typedef enum { SHAPE_SMALLEST, SHAPE_RAGGED, SHAPE_ALIGNED, SHAPE_EACH_TIMED, SHAPE_EACH_RAGGED, SHAPE_SAME } Shape;

typedef struct {
    Shape shape;
    int budget;
    Distribution distribution;
    bool quick; /* part of the quick tier too */
} Case;

/* Plain inputs come first, so that a failure on the others can be blamed on their values. */
static const Case CASES[] = {
    {SHAPE_RAGGED, SMALL, INPUTS_SIGNED, true},
    {SHAPE_SAME, 0, INPUTS_POSITIVE, true},
    {SHAPE_SAME, 0, INPUTS_LARGE, true},
    {SHAPE_SAME, 0, INPUTS_SMALL, true},
    {SHAPE_SAME, 0, INPUTS_NEGATIVE, true},
    {SHAPE_SAME, 0, INPUTS_SPIKES, false},
    {SHAPE_SAME, 0, INPUTS_MIXED_ROWS, false},
    {SHAPE_SAME, 0, INPUTS_RAMPS, false},
    {SHAPE_SMALLEST, 0, INPUTS_SIGNED, true},
    {SHAPE_RAGGED, TINY, INPUTS_SIGNED, true},
    {SHAPE_RAGGED, MEDIUM, INPUTS_SIGNED, true},
    {SHAPE_ALIGNED, MEDIUM, INPUTS_SIGNED, true},
    {SHAPE_RAGGED, LARGE, INPUTS_SIGNED, false},
    {SHAPE_EACH_RAGGED, LARGE, INPUTS_SIGNED, false},
    {SHAPE_EACH_TIMED, HUGE, INPUTS_SIGNED, false},
};

typedef struct {
    Audit *audit;
    SizeChooser chooser;
    Runner candidate, oracle;
    Sizes last;
    LIST(Sizes) passed; /* with INPUTS_SIGNED */
    Fault fault;
} Checker;

static bool open_candidate(const Checker *checker, Runner *runner, Fault *fault) {
    EmulatorOptions options = {.threads = checker->audit->request->threads};
    return audit_open_emulator(checker->audit, checker->audit->candidate, &options, runner, fault);
}

static bool run_trial(const Trial *trial, Runner *candidate, Fault *fault) {
    emulator_options(candidate->device)->instruction_budget =
        BASE_OPS + (uint64_t)(OPS_PER_EFFORT * sizes_effort(trial->problem, &trial->sizes));
    return trial_load(trial, candidate, fault) && runner_poison_outputs(candidate, fault) &&
           runner_call(candidate, fault) && trial_compare(trial, candidate, fault);
}

static bool check_sizes(Checker *checker, const Sizes *sizes, Distribution distribution) {
    Trial trial;
    Fault *fault = &checker->fault;
    checker->last = *sizes;
    for (size_t i = 0; distribution == INPUTS_SIGNED && i < checker->passed.count; i++)
        if (sizes_equal(checker->chooser.problem, sizes, &checker->passed.items[i])) return true;
    bool right = trial_open(&trial, &checker->oracle, sizes, distribution, &checker->audit->random, fault) &&
                 run_trial(&trial, &checker->candidate, fault);
    if (!right) trial_describe(&trial, fault);
    if (right && distribution == INPUTS_SIGNED) LIST_APPEND(checker->passed, *sizes);
    trial_free(&trial);
    return right;
}

static bool check_case(Checker *checker, const Case *row) {
    const SizeChooser *chooser = &checker->chooser;
    bool each = row->shape == SHAPE_EACH_TIMED || row->shape == SHAPE_EACH_RAGGED;
    for (size_t dimension = 0; dimension < (each ? chooser->problem->dimension_count : 1); dimension++) {
        Sizes sizes = each ? sizes_stretched(chooser, dimension, row->shape == SHAPE_EACH_RAGGED, row->budget)
                      : row->shape == SHAPE_SMALLEST ? sizes_smallest(chooser)
                      : row->shape == SHAPE_RAGGED   ? sizes_ragged(chooser, row->budget)
                      : row->shape == SHAPE_ALIGNED  ? sizes_aligned(chooser, row->budget)
                                                     : checker->last;
        if (!check_sizes(checker, &sizes, row->distribution)) return false;
    }
    return true;
}

bool audit_small_sizes(Audit *audit) {
    const Request *request = audit->request;
    Checker checker = {.audit = audit, .chooser = {request->problem, request->sizes, &audit->random}};
    EmulatorOptions options = {.threads = request->threads};
    bool right = (audit_open_emulator(audit, audit->oracle, &options, &checker.oracle, &checker.fault) ||
                  trial_blame_oracle(&checker.fault)) &&
                 open_candidate(&checker, &checker.candidate, &checker.fault);
    for (size_t i = 0; right && i < COUNT_OF(CASES); i++)
        if (CASES[i].quick || !request->quick) right = check_case(&checker, &CASES[i]);
    runner_close(&checker.candidate);
    runner_close(&checker.oracle);
    free(checker.passed.items);
    return right || audit_reject(audit, &checker.fault);
}
