/* A plan that moves its data once or twice is cheap enough to emulate whole, even at the timed size. Of a matrix
 * product, only some blocks run, and their results are checked. If that leaves a doubt, the whole plan runs after all,
 * so that a sample never convicts a sound kernel. */
#include "evaluator/audit/timed_values.h"

#include "evaluator/audit/inputs.h"
#include "evaluator/audit/spot_check.h"
#include "evaluator/profile/sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Ops: what is run whole as a matter of course; what is, to settle a doubt; and what a sample gets. */
#define ROUTINE_OPS 4e8
#define DOUBT_OPS 6e9
#define SAMPLE_OPS 2e7
enum { SAMPLE_PAIRS = 32 };

/* Shares of the problem's own flops and bytes. Under the first, the sample's word is not enough; under the second, no
 * error of sampling, and no trick of Strassen's, explains it. */
#define DOUBTFUL_WORK 0.99
#define MISSING_WORK 0.6

/* A sample's count of ops is within this factor of the truth, unless blocks differ widely, or wait for each other. */
#define SAMPLE_ERROR 1.25
#define WAITING_ERROR 3.0

typedef struct {
    Audit *audit;
    const Profile *profile;
    double budget; /* for a launch to be run whole */
    Runner runner;
    char **before; /* each output, as the first sampled launch found it; NULL if no launch was sampled */
    bool complete; /* what the sampled blocks wrote is final */
    double ops, tolerated_ops;
    Fault fault;
} Attempt;

static char *tensor_data(const Attempt *attempt, size_t tensor) {
    return emulator_memory(attempt->runner.device, attempt->runner.tensors[tensor].buffer);
}

static void keep_outputs(Attempt *attempt) {
    size_t count = attempt->runner.problem->tensor_count;
    attempt->before = memory_new(count, sizeof(char *));
    for (size_t i = 0; i < count; i++) {
        const Allocation *tensor = &attempt->runner.tensors[i];
        if (tensor->role == ROLE_OUTPUT)
            attempt->before[i] = memcpy(memory_resize(NULL, tensor->bytes), tensor_data(attempt, i), tensor->bytes);
    }
}

static bool has_global_atomics(const Program *program) {
    for (size_t i = 0; i < program->op_count; i++)
        if (program->ops[i].kind == OP_ATOMIC && program->ops[i].memory.space != PTX_SHARED) return true;
    return false;
}

static bool run_launch(Attempt *attempt, const Step *step, double estimate, double share) {
    Device *device = attempt->runner.device;
    const Program *program = emulator_program(device, step->launch.kernel, &attempt->fault);
    if (!program) return false;
    bool interact = sample_blocks_interact(program);
    attempt->tolerated_ops += estimate * (interact ? WAITING_ERROR : SAMPLE_ERROR);
    if (estimate <= attempt->budget) {
        bool ran = plan_issue(step, device, &attempt->fault);
        attempt->ops += (double)emulator_totals(device).ops;
        return ran;
    }
    attempt->complete = !attempt->before && !interact && !has_global_atomics(program);
    if (!attempt->before) keep_outputs(attempt);
    Sampling sampling = {(uint64_t)(SAMPLE_OPS * share), SAMPLE_PAIRS, random_unit(&attempt->audit->random), true};
    double ops = 0;
    bool ran = sample_launch(device, step, &sampling, &ops, &attempt->fault);
    attempt->ops += ops;
    return ran;
}

static double total_ops(const Profile *profile) {
    double total = 0;
    for (size_t i = 0; i < profile->ops.count; i++) total += profile->ops.items[i];
    return total;
}

static bool call(Attempt *attempt) {
    Runner *runner = &attempt->runner;
    for (size_t i = 0; i < runner->problem->tensor_count; i++) {
        const Dtype *dtype = runner->problem->tensors[i].dtype;
        if (runner->tensors[i].role == ROLE_INPUT)
            inputs_fill(tensor_data(attempt, i), dtype, runner->tensors[i].bytes / dtype->bytes, 1, INPUTS_SIGNED,
                        INPUTS_LIMIT, &attempt->audit->random);
    }
    const Profile *profile = attempt->profile;
    Plan plan = {0};
    bool ran = runner_plan(runner, &plan, &attempt->fault);
    size_t launches = 0;
    for (const Step *step = plan.steps.items; ran && step < plan.steps.items + plan.steps.count; step++) {
        attempt->complete &= step->kind == STEP_FREE || step->kind == STEP_ALLOCATE;
        double estimate =
            step->kind == STEP_LAUNCH && launches < profile->ops.count ? profile->ops.items[launches++] : 0;
        ran = step->kind == STEP_LAUNCH ? run_launch(attempt, step, estimate, estimate / total_ops(profile))
                                        : plan_issue(step, runner->device, &attempt->fault);
    }
    plan_free(&plan);
    return ran;
}

/* The elements that have changed. Unless they are final, a NaN may have come from a block that did not run. */
static Spans find_results(const Attempt *attempt, size_t tensor) {
    const Dtype *dtype = attempt->runner.problem->tensors[tensor].dtype;
    const char *data = tensor_data(attempt, tensor), *before = attempt->before[tensor];
    size_t count = before ? attempt->runner.tensors[tensor].bytes / dtype->bytes : 0, stretch = 64;
    Spans spans = {0};
    for (size_t i = 0; i < count; i++) {
        while (i % stretch == 0 && i + stretch < count &&
               memcmp(data + i * dtype->bytes, before + i * dtype->bytes, stretch * dtype->bytes) == 0)
            i += stretch;
        if (memcmp(data + i * dtype->bytes, before + i * dtype->bytes, dtype->bytes) == 0 ||
            (!attempt->complete && isnan(dtype->load(data, i))))
            continue;
        if (!spans.count || spans.items[spans.count - 1].first + spans.items[spans.count - 1].count != i)
            LIST_APPEND(spans, (Span){i, 0});
        spans.items[spans.count - 1].count++;
    }
    return spans;
}

static Spots check_results(Attempt *attempt) {
    Runner *runner = &attempt->runner;
    size_t count = runner->problem->tensor_count;
    if (!attempt->before) {
        for (size_t i = 0; i < count; i++)
            if (runner->tensors[i].role == ROLE_OUTPUT &&
                !compare_all_written(&runner->problem->tensors[i], &runner->sizes, tensor_data(attempt, i),
                                     &attempt->fault))
                return SPOTS_WRONG;
        return spot_check(attempt->audit, runner, NULL, &attempt->fault);
    }
    Spans *results = memory_new(count, sizeof *results);
    for (size_t i = 0; i < count; i++) results[i] = find_results(attempt, i);
    Spots spots = spot_check(attempt->audit, runner, results, &attempt->fault);
    for (size_t i = 0; i < count; i++) {
        free(results[i].items);
        free(attempt->before[i]);
    }
    free(results);
    free(attempt->before);
    attempt->before = NULL;
    return spots == SPOTS_WRONG && !attempt->complete ? SPOTS_UNCHECKED : spots;
}

static bool reject(Audit *audit, FaultKind kind, const char *message, const Fault *symptom) {
    Fault cause;
    fault_write(&cause, kind, 0, "%s", message);
    if (fault_outcome(symptom->kind) == OUTCOME_FLAWED) audit_reject(audit, &cause);
    return audit_reject_timed(audit, *symptom);
}

static void close_attempt(Attempt *attempt) {
    for (size_t i = 0; attempt->before && i < attempt->runner.problem->tensor_count; i++) free(attempt->before[i]);
    free(attempt->before);
    runner_close(&attempt->runner);
}

/* With `whole`, every block runs. A candidate that keeps state is then called again, on other data. */
static Spots try_timed_size(Audit *audit, const Profile *profile, bool whole, double *understated) {
    double total = total_ops(profile);
    Attempt attempt = {
        .audit = audit, .profile = profile, .budget = whole ? INFINITY : ROUTINE_OPS / (double)profile->ops.count};
    EmulatorOptions options = {.threads = audit->request->threads,
                               .instruction_budget = (uint64_t)(2 * total + ROUTINE_OPS)};
    Runner *runner = &attempt.runner;
    bool ran = audit_open_emulator(audit, audit->candidate, &options, runner, &attempt.fault) &&
               runner_resize(runner, &audit->request->sizes, &attempt.fault) && call(&attempt);
    bool sampled = attempt.before != NULL;
    if (attempt.ops > attempt.tolerated_ops) *understated = attempt.ops / fmax(total, 1);
    Spots spots = ran ? check_results(&attempt) : sampled && !attempt.complete ? SPOTS_UNCHECKED : SPOTS_WRONG;
    if (spots == SPOTS_WRONG) {
        reject(audit, FAULT_SIZE_DEPENDENT, "it is right at smaller sizes, and not at the one that is timed",
               &attempt.fault);
    } else if (!sampled && (audit->keeps_state || launcher_keeps_state(runner->launcher))) {
        spots = runner_poison_outputs(runner, &attempt.fault) && call(&attempt) ? check_results(&attempt) : SPOTS_WRONG;
        if (spots == SPOTS_WRONG)
            reject(audit, FAULT_STALE_STATE, "the first call is right, and a second with other data is not",
                   &attempt.fault);
    }
    close_attempt(&attempt);
    return spots;
}

static bool report_missing_work(Audit *audit, const Profile *profile, double flops) {
    Fault fault;
    fault_write(
        &fault, flops < MISSING_WORK || profile->coverage < MISSING_WORK ? FAULT_SIZE_DEPENDENT : FAULT_LIMIT, 0,
        "a sample of its blocks accounts for %.0f%% of the problem's products and %.0f%% of one of its tensors, and "
        "it is too slow to emulate whole",
        100 * flops, 100 * profile->coverage);
    return audit_reject_timed(audit, fault);
}

bool audit_timed_values(Audit *audit, const Profile *profile, double *understated) {
    double total = total_ops(profile),
           products = problem_work(audit->request->problem, &audit->request->sizes).matrix_flops;
    double flops = products > 0 ? fmin(1, profile->flops / products) : 1;
    bool doubtful = flops < DOUBTFUL_WORK || profile->coverage < DOUBTFUL_WORK, routine = total <= ROUTINE_OPS;
    *understated = 1;
    Spots spots = try_timed_size(audit, profile, routine, understated);
    if (!routine && spots != SPOTS_WRONG && (doubtful || spots == SPOTS_UNCHECKED)) {
        if (total <= DOUBT_OPS)
            spots = try_timed_size(audit, profile, true, understated);
        else if (doubtful)
            return report_missing_work(audit, profile, flops);
    }
    if (spots == SPOTS_RIGHT) verdict_add_check(audit->verdict, "timed_values");
    return spots != SPOTS_WRONG;
}
