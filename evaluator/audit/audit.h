/* The checks that decide whether a candidate is right. docs/audit.md says what each proves. A check that returns false
 * has added its findings to the verdict. */
#pragma once

#include "common/random.h"
#include "evaluator/emulator/emulator.h"
#include "evaluator/evaluate.h"
#include "evaluator/plan/runner.h"

typedef struct {
    const Request *request;
    Binary *candidate, *oracle;
    Random random;
    Verdict *verdict;
} Audit;

/* In the emulator, at sizes that are small enough to run whole. */
bool audit_small_sizes(Audit *audit);

/* Opens the candidate, or the oracle, in an emulator of its own. The caller calls runner_close, whatever the result. */
bool audit_open_emulator(const Audit *audit, const Binary *binary, const EmulatorOptions *options, Runner *runner,
                         Fault *fault);

/* Adds the finding. Always false. */
bool audit_reject(Audit *audit, const Fault *fault);
