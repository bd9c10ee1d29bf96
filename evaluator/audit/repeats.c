/* Catches results that are kept from call to call, under a fingerprint of the data that is too weak, or once a count of
 * calls is reached. */
#include "evaluator/audit/checker.h"

enum { CHANGES_PER_INPUT = 4, MAX_CALLS = 128 };

static bool run_changed(Checker *checker, Trial *trial) {
    Fault fault;
    return (trial_solve(trial, &checker->oracle, &fault) || audit_reject(checker->audit, &fault)) &&
           checker_run(checker, trial, false);
}

static bool check_small_changes(Checker *checker) {
    const Problem *problem = checker->chooser.problem;
    Sizes sizes = sizes_aligned(&checker->chooser, EFFORT_SMALL);
    Trial trial;
    bool right = checker_draw(checker, &trial, &sizes, INPUTS_SIGNED) && checker_run(checker, &trial, true) &&
                 checker_run(checker, &trial, true);
    for (size_t tensor = 0; tensor < problem->tensor_count; tensor++) {
        for (int i = 0; right && problem->tensors[tensor].role != TENSOR_OUTPUT && i < CHANGES_PER_INPUT; i++) {
            (i % 2 ? trial_swap_elements : trial_change_element)(&trial, tensor, &checker->audit->random);
            right = run_changed(checker, &trial);
        }
    }
    trial_free(&trial);
    return right;
}

/* Two sets of data take turns, so the oracle runs only twice. */
static bool check_many_calls(Checker *checker) {
    Sizes sizes = sizes_ragged(&checker->chooser, EFFORT_TINY);
    Trial trials[2] = {0};
    bool right = checker_draw(checker, &trials[0], &sizes, INPUTS_SIGNED) &&
                 checker_draw(checker, &trials[1], &sizes, INPUTS_SIGNED);
    while (right && checker->calls < MAX_CALLS) right = checker_run(checker, &trials[checker->calls % 2], false);
    trial_free(&trials[0]);
    trial_free(&trials[1]);
    return right;
}

bool audit_repeats(Audit *audit) {
    if (!audit->keeps_state) return true;
    Checker checker;
    bool right = checker_open(&checker, audit) && check_small_changes(&checker) && check_many_calls(&checker);
    checker_close(&checker);
    return right;
}
