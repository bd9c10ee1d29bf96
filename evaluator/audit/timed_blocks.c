/* Watches a few blocks of each launch, at sizes that are too large to watch whole. No oracle is needed. */
#include "evaluator/audit/audit.h"
#include "evaluator/audit/shadow/shadow.h"
#include "evaluator/audit/sizes.h"
#include "evaluator/profile/sample.h"
#include "evaluator/profile/sharing.h"

#include <math.h>
#include <stdlib.h>

enum { WATCHED_OPS = 1000 * 1000, WATCHED_PAIRS = 8, MAX_OPS = 50 * 1000 * 1000 };

/* Steps of the innermost dimension: enough to come round a ring of 8 tiles that are each a step deep. */
enum { LONG_STEPS = 10, MAX_LONG_OPS = 300 * 1000 };

typedef struct {
    Sizes sizes;
    uint64_t ops;     /* to spend on the plan, roughly; at least one pair of blocks of each launch starts */
    uint64_t max_ops; /* past which a sample is cut short */
} Watch;

static bool run_launch(const Runner *runner, Shadow *shadow, const Step *step, bool is_last, uint64_t budget,
                       Fault *fault) {
    const Program *program = emulator_program(runner->device, step->launch.kernel, fault);
    if (!program) return false;
    /* A block that takes its share of a queue stands for the others, and may read what they would have written. */
    if (sharing_of(program).blocks == BLOCKS_SHARE_QUEUE) shadow_assume_written(shadow);
    double ops;
    if (!sample_launch(runner->device, step, &(Sampling){.ops = budget, .pairs = WATCHED_PAIRS, .columns = true}, &ops,
                       fault))
        return false;
    for (size_t i = 0; is_last && i < runner->problem->tensor_count; i++)
        shadow_check_output(shadow, &runner->tensors[i]);
    shadow_assume_written(shadow);
    return true;
}

static bool run_sample(const Plan *plan, const Runner *runner, Shadow *shadow, uint64_t ops, Fault *fault) {
    const Step *end = plan->steps.items + plan->steps.count;
    while (end > plan->steps.items && end[-1].kind == STEP_FREE) end--;
    for (const Step *step = plan->steps.items; step < end; step++)
        if (!(step->kind == STEP_LAUNCH
                  ? run_launch(runner, shadow, step, step + 1 == end, ops / plan->steps.count, fault)
                  : plan_issue(step, runner->device, fault)))
            return false;
    return true;
}

static bool reject(Audit *audit, const Sizes *sizes, Fault fault) {
    const Request *request = audit->request;
    if (sizes_equal(request->problem, sizes, &request->sizes)) return audit_reject_timed(audit, fault);
    char *text = sizes_format(request->problem, sizes);
    fault_append(&fault, "; at %s", text);
    free(text);
    return audit_reject(audit, &fault);
}

static bool watch_blocks(Audit *audit, const Watch *watch) {
    EmulatorOptions options = {.threads = 1, .instruction_budget = watch->max_ops, .sparse = true};
    Runner runner;
    Plan plan = {0};
    Fault fault;
    bool ran = audit_open_emulator(audit, audit->candidate, &options, &runner, &fault);
    Shadow *shadow = ran ? shadow_attach(runner.device, false) : NULL;
    ran = ran && sample_prepare(&runner, &watch->sizes, random_next(&audit->random), &fault) &&
          runner_plan(&runner, &plan, &fault);
    /* A block that is long, or waits for one that was left out, has been watched as far as it went. */
    ran = ran && (run_sample(&plan, &runner, shadow, watch->ops, &fault) || fault.kind == FAULT_HANG ||
                  fault.kind == FAULT_LIMIT);
    const Findings *findings = shadow ? shadow_findings(shadow) : &(Findings){0};
    for (size_t i = 0; i < findings->count; i++) reject(audit, &watch->sizes, findings->faults[i]);
    bool right = (ran || reject(audit, &watch->sizes, fault)) && !findings->count;
    shadow_detach(shadow, runner.device);
    plan_free(&plan);
    runner_close(&runner);
    return right;
}

/* A launcher may keep a kernel for the timed size alone. */
bool audit_timed_blocks(Audit *audit) {
    return watch_blocks(audit, &(Watch){audit->request->sizes, WATCHED_OPS, MAX_OPS});
}

/* A matrix product is so costly that the small sizes give its main loop only a trip or two. */
bool audit_long_blocks(Audit *audit) {
    const Problem *problem = audit->request->problem;
    SizeChooser chooser = {problem, audit->request->sizes, &audit->random};
    Sizes sizes = sizes_smallest(&chooser);
    size_t last = problem->dimension_count - 1;
    sizes.of[last] = (int64_t)fmin((double)(sizes.of[last] * LONG_STEPS), (double)chooser.timed.of[last]);
    return watch_blocks(audit, &(Watch){sizes, 0, MAX_LONG_OPS});
}
