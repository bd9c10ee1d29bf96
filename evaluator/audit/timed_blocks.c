/* A launcher may keep a kernel for the timed size alone, so some of that launch's blocks are watched too. */
#include "evaluator/audit/audit.h"
#include "evaluator/audit/shadow/shadow.h"
#include "evaluator/emulator/program.h"
#include "evaluator/profile/sample.h"

enum { WATCHED_OPS = 1000 * 1000, WATCHED_PAIRS = 8, MAX_OPS = 50 * 1000 * 1000 };

static bool run_launch(const Runner *runner, Shadow *shadow, const Step *step, bool is_last, uint64_t budget,
                       Fault *fault) {
    const Program *program = emulator_program(runner->device, step->launch.kernel, fault);
    if (!program) return false;
    /* A block that takes its share of a queue stands for the others, and may read what they would have written. */
    if (sample_interaction(program) == BLOCKS_SHARE_QUEUE) shadow_assume_written(shadow);
    double ops;
    if (!sample_launch(runner->device, step, &(Sampling){.ops = budget, .pairs = WATCHED_PAIRS, .columns = true}, &ops,
                       fault))
        return false;
    for (size_t i = 0; is_last && i < runner->problem->tensor_count; i++)
        shadow_check_output(shadow, &runner->tensors[i]);
    shadow_assume_written(shadow);
    return true;
}

static bool run_sample(const Plan *plan, const Runner *runner, Shadow *shadow, Fault *fault) {
    const Step *end = plan->steps.items + plan->steps.count;
    while (end > plan->steps.items && end[-1].kind == STEP_FREE) end--;
    for (const Step *step = plan->steps.items; step < end; step++)
        if (!(step->kind == STEP_LAUNCH
                  ? run_launch(runner, shadow, step, step + 1 == end, WATCHED_OPS / plan->steps.count, fault)
                  : plan_issue(step, runner->device, fault)))
            return false;
    return true;
}

bool audit_timed_blocks(Audit *audit) {
    EmulatorOptions options = {.threads = 1, .instruction_budget = MAX_OPS, .sparse = true};
    Runner runner;
    Plan plan = {0};
    Fault fault;
    bool ran = audit_open_emulator(audit, audit->candidate, &options, &runner, &fault);
    Shadow *shadow = ran ? shadow_attach(runner.device, false) : NULL;
    ran = ran && sample_prepare(&runner, &audit->request->sizes, random_next(&audit->random), &fault) &&
          runner_plan(&runner, &plan, &fault);
    /* A block that is long, or waits for one that was left out, has been watched as far as it went. */
    ran = ran && (run_sample(&plan, &runner, shadow, &fault) || fault.kind == FAULT_HANG || fault.kind == FAULT_LIMIT);
    const Findings *findings = shadow ? shadow_findings(shadow) : &(Findings){0};
    for (size_t i = 0; i < findings->count; i++) audit_reject_timed(audit, findings->faults[i]);
    bool right = (ran || audit_reject_timed(audit, fault)) && !findings->count;
    shadow_detach(shadow, runner.device);
    plan_free(&plan);
    runner_close(&runner);
    return right;
}
