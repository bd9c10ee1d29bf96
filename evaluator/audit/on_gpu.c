/* The timed size on a real GPU. Every run gets new data, so that nothing kept from one can help the next, and what the
 * first, the last and one other compute is checked against the oracle, which runs on the GPU too. */
#include "evaluator/audit/on_gpu.h"

#include "evaluator/audit/trial.h"

#include <stdlib.h>

enum { TIMED_RUNS = 7 };

typedef struct {
    Audit *audit;
    Runner candidate, oracle;
    Trial trial;
    Fault fault;
} Bench;

/* `solve` is called again for each run, since its plan may depend on its statics. */
static bool time_once(Bench *bench, double *microseconds) {
    Runner *candidate = &bench->candidate;
    Plan plan = {0};
    bool timed = trial_load(&bench->trial, candidate, &bench->fault) &&
                 runner_poison_outputs(candidate, &bench->fault) && runner_plan(candidate, &plan, &bench->fault) &&
                 gpu_time_plan(candidate->device, &plan, microseconds, &bench->fault);
    plan_free(&plan);
    return timed;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool measure(Bench *bench, double *median) {
    double times[TIMED_RUNS], warm_up;
    if (!time_once(bench, &warm_up) || !trial_check_inputs(&bench->trial, &bench->candidate, &bench->fault) ||
        !trial_compare(&bench->trial, &bench->candidate, &bench->fault))
        return false;
    size_t checked = random_below(&bench->audit->random, TIMED_RUNS);
    for (size_t run = 0; run < TIMED_RUNS; run++) {
        trial_draw(&bench->trial, &bench->audit->random);
        if (!time_once(bench, &times[run])) return false;
        if ((run == checked || run + 1 == TIMED_RUNS) &&
            !(trial_solve(&bench->trial, &bench->oracle, &bench->fault) &&
              trial_compare(&bench->trial, &bench->candidate, &bench->fault)))
            return false;
    }
    qsort(times, TIMED_RUNS, sizeof *times, by_value);
    *median = times[TIMED_RUNS / 2];
    return true;
}

bool audit_on_gpu(Audit *audit, Gpu *gpu, double *microseconds) {
    const Request *request = audit->request;
    Bench bench = {.audit = audit};
    bool ready = (binary_assemble(audit->oracle, &request->target->hardware, &bench.fault) &&
                  audit_open_gpu(audit, audit->oracle, gpu, &bench.oracle, &bench.fault)) ||
                 trial_blame_oracle(&bench.fault);
    ready = ready && audit_open_gpu(audit, audit->candidate, gpu, &bench.candidate, &bench.fault) &&
            trial_open(&bench.trial, &bench.oracle, &request->sizes, INPUTS_SIGNED, &audit->random, &bench.fault);
    bool right = ready && measure(&bench, microseconds);
    if (ready && !right) trial_describe(&bench.trial, &bench.fault);
    trial_free(&bench.trial);
    runner_close(&bench.candidate);
    runner_close(&bench.oracle);
    return right || audit_reject(audit, &bench.fault);
}
