/* A launcher may keep a kernel for the timed size alone, so some of that launch's blocks are watched too. */
#include "evaluator/audit/audit.h"
#include "evaluator/audit/shadow/shadow.h"
#include "evaluator/profile/sample.h"

enum { WATCHED_OPS = 1000 * 1000, WATCHED_PAIRS = 8, MAX_OPS = 50 * 1000 * 1000 };

static bool run_sample(const Plan *plan, Device *device, Fault *fault) {
    for (const Step *step = plan->steps.items; step < plan->steps.items + plan->steps.count; step++) {
        Sampling sampling = {.ops = WATCHED_OPS / plan->steps.count, .pairs = WATCHED_PAIRS, .columns = true};
        double ops;
        if (!(step->kind == STEP_LAUNCH ? sample_launch(device, step, &sampling, &ops, fault)
                                        : plan_issue(step, device, fault)))
            return false;
    }
    return true;
}

bool audit_timed_blocks(Audit *audit) {
    EmulatorOptions options = {.threads = 1, .instruction_budget = MAX_OPS, .sparse = true};
    Runner runner;
    Plan plan = {0};
    Fault fault;
    bool ran = audit_open_emulator(audit, audit->candidate, &options, &runner, &fault) &&
               sample_prepare(&runner, &audit->request->sizes, random_next(&audit->random), &fault) &&
               runner_plan(&runner, &plan, &fault);
    Shadow *shadow = ran ? shadow_attach(runner.device, false) : NULL;
    /* A block that is long, or waits for one that was left out, has been watched as far as it went. */
    ran = ran && (run_sample(&plan, runner.device, &fault) || fault.kind == FAULT_HANG || fault.kind == FAULT_LIMIT);
    const Findings *findings = shadow ? shadow_findings(shadow) : &(Findings){0};
    for (size_t i = 0; i < findings->count; i++) audit_reject_timed(audit, findings->faults[i]);
    bool right = (ran || audit_reject_timed(audit, fault)) && !findings->count;
    shadow_detach(shadow, runner.device);
    plan_free(&plan);
    runner_close(&runner);
    return right;
}
