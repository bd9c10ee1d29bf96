/* A plan that moves its data once or twice is cheap enough to emulate whole, even at the timed size. Of a matrix
 * product, only some blocks run, and their results are checked. A sample convicts only if it cannot be the sample's
 * fault; any other doubt is settled by running the whole plan after all. */
#include "evaluator/audit/timed_values.h"

#include "evaluator/audit/timed_run.h"

#include <math.h>

/* Ops: what is run whole as a matter of course, and what is to settle a doubt. */
#define ROUTINE_OPS 4e8
#define DOUBT_OPS 4e9

/* Shares of the problem's own flops and bytes. Under the first, the whole plan runs if it can. If it cannot, the second
 * is within a large sample's error; and under the third, neither that nor a trick of Strassen's explains it. */
#define DOUBTFUL_WORK 0.99
#define PLAUSIBLE_WORK 0.9
#define MISSING_WORK 0.6

typedef enum {
    PROVED,
    REJECTED,  /* the findings are in the verdict */
    SUSPECTED, /* the sample's values are wrong, perhaps for want of the other blocks */
    UNSEEN,    /* the sample gave no value that could be checked */
} Judgement;

typedef struct {
    Audit *audit;
    const Profile *profile;
    double *understated;
    Fault suspicion;
} Inquiry;

static Judgement convict(Audit *audit, FaultKind kind, const char *message, const Fault *symptom) {
    Fault cause;
    fault_write(&cause, kind, 0, "%s", message);
    if (fault_outcome(symptom->kind) == OUTCOME_FLAWED) audit_reject(audit, &cause);
    audit_reject_timed(audit, *symptom);
    return REJECTED;
}

/* If the same kernels, sampled the same way, are right one step below the timed size, the sampling is not to blame. */
static bool passes_next_door(const Inquiry *inquiry, const TimedRun *failed) {
    const Problem *problem = inquiry->audit->request->problem;
    Sizes sizes = failed->runner.sizes;
    if (!problem->dimension_count || sizes.of[0] == problem->dimensions[0].step) return false;
    sizes.of[0] -= problem->dimensions[0].step;
    TimedRun run;
    bool passes = timed_run_open(&run, inquiry->audit, inquiry->profile, &sizes, failed->launch_budget) &&
                  timed_run_call(&run) == SPOTS_RIGHT && run.before && run.shape == failed->shape;
    timed_run_close(&run);
    return passes;
}

static Judgement judge(Inquiry *inquiry, TimedRun *run, bool opened) {
    Audit *audit = inquiry->audit;
    Spots spots = opened ? timed_run_call(run) : SPOTS_WRONG;
    if (run->ops > run->tolerated_ops) *inquiry->understated = run->ops / fmax(profile_ops(inquiry->profile), 1);
    inquiry->suspicion = run->fault;
    if (spots == SPOTS_WRONG && !run->final && !passes_next_door(inquiry, run))
        return run->chained && run->fault.kind != FAULT_LOW_PRECISION ? UNSEEN : SUSPECTED;
    if (spots == SPOTS_WRONG)
        return convict(audit, FAULT_SIZE_DEPENDENT, "it is right at smaller sizes, and not at the one that is timed",
                       &run->fault);
    /* After a call that left blocks out, only a launch that stands alone leaves its state as a whole call would. */
    if (run->final && (audit->keeps_state || launcher_keeps_state(run->runner.launcher)) &&
        timed_run_call(run) == SPOTS_WRONG && run->final)
        return convict(audit, FAULT_STALE_STATE,
                       "the first call is right, and a second with a few elements changed is not", &run->fault);
    return spots == SPOTS_RIGHT ? PROVED : UNSEEN;
}

static Judgement try_timed_size(Inquiry *inquiry, double launch_budget) {
    TimedRun run;
    bool opened =
        timed_run_open(&run, inquiry->audit, inquiry->profile, &inquiry->audit->request->sizes, launch_budget);
    Judgement judgement = judge(inquiry, &run, opened);
    timed_run_close(&run);
    return judgement;
}

/* The share of the problem's products, or of one of its tensors if that is less, that a sample accounts for. */
static double share_of_work(const Request *request, const Profile *profile) {
    double products = problem_work(request->problem, &request->sizes).matrix_flops;
    return products > 0 ? fmin(profile->coverage, profile->flops / products) : profile->coverage;
}

static double recount_work(Audit *audit) {
    const Request *request = audit->request;
    Profile profile;
    Fault ignored;
    bool counted = profile_candidate(request->problem, &request->sizes, audit->candidate, &request->target->hardware,
                                     random_next(&audit->random), true, &profile, &ignored);
    double share = counted ? share_of_work(request, &profile) : MISSING_WORK;
    profile_free(&profile);
    return share;
}

static Judgement settle(Inquiry *inquiry, Judgement judgement) {
    Audit *audit = inquiry->audit;
    double share = share_of_work(audit->request, inquiry->profile);
    if (share < DOUBTFUL_WORK) share = recount_work(audit);
    if (share >= DOUBTFUL_WORK && judgement == PROVED) return judgement;
    if (profile_ops(inquiry->profile) <= DOUBT_OPS) return try_timed_size(inquiry, INFINITY);
    if (share >= PLAUSIBLE_WORK && judgement != SUSPECTED) return judgement;
    Fault fault;
    fault_write(&fault, share < MISSING_WORK ? FAULT_SIZE_DEPENDENT : FAULT_LIMIT, 0,
                "it is too slow to emulate whole, and a sample of its blocks accounts for %.0f%% of the problem's work",
                100 * share);
    if (judgement == SUSPECTED) fault_append(&fault, "; in the sample, %s", inquiry->suspicion.message);
    audit_reject_timed(audit, fault);
    return REJECTED;
}

bool audit_timed_values(Audit *audit, const Profile *profile, double *understated) {
    Inquiry inquiry = {.audit = audit, .profile = profile, .understated = understated};
    bool routine = profile_ops(profile) <= ROUTINE_OPS;
    *understated = 1;
    Judgement judgement = try_timed_size(&inquiry, routine ? INFINITY : ROUTINE_OPS / (double)profile->launches.count);
    if (!routine && judgement != REJECTED) judgement = settle(&inquiry, judgement);
    if (judgement == PROVED) verdict_add_check(audit->verdict, "timed_values");
    return judgement != REJECTED;
}
