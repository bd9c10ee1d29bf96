#include "evaluator/evaluate.h"

#include "evaluator/audit/on_gpu.h"
#include "evaluator/audit/trial.h"
#include "evaluator/profile/profile.h"
#include "problems/reference.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Audit audit;
    Gpu *gpu;
    Profile profile;
} Evaluation;

static void report_kernels(const Binary *binary, Verdict *verdict) {
    for (size_t i = 0; i < binary->module->function_count && verdict->kernel_count < VERDICT_MAX_KERNELS; i++) {
        if (!binary->module->functions[i].is_kernel) continue;
        const Resources *resources = &binary->resources[i];
        KernelReport *report = &verdict->kernels[verdict->kernel_count++];
        *report = (KernelReport){"", resources->registers, resources->spill_bytes, resources->stack_bytes,
                                 resources->shared_bytes};
        ptx_plain_name(binary->module->functions[i].name, report->name, sizeof report->name);
    }
}

static bool compile_candidate(Evaluation *evaluation) {
    Audit *audit = &evaluation->audit;
    const Request *request = audit->request;
    Fault fault;
    if (strlen(request->source) > EVALUATE_MAX_SOURCE_BYTES) {
        fault_write(&fault, FAULT_LIMIT, 0, "the source is over %d KiB", EVALUATE_MAX_SOURCE_BYTES / 1024);
        return audit_reject(audit, &fault);
    }
    Diagnostics diagnostics;
    char *signature = problem_signature(request->problem);
    audit->candidate = binary_compile(request->source, signature, &request->target->hardware, &diagnostics);
    free(signature);
    for (size_t i = 0; i < diagnostics.count; i++) audit_reject(audit, &diagnostics.faults[i]);
    if (!audit->candidate) return false;
    if (!binary_assemble(audit->candidate, &request->target->hardware, &fault)) return audit_reject(audit, &fault);
    report_kernels(audit->candidate, audit->verdict);
    return true;
}

static bool compile_oracle(Audit *audit) {
    Diagnostics diagnostics;
    char *source = reference_oracle(audit->request->problem);
    audit->oracle = binary_compile(source, NULL, &audit->request->target->hardware, &diagnostics);
    free(source);
    return audit->oracle || trial_blame_oracle(diagnostics.faults) || audit_reject(audit, diagnostics.faults);
}

static bool check_small_sizes(Evaluation *evaluation) {
    return compile_oracle(&evaluation->audit) && audit_small_sizes(&evaluation->audit);
}

/* With a GPU the model only explains the time, so a candidate that it cannot follow is still measured. */
static bool model_time(Evaluation *evaluation) {
    Audit *audit = &evaluation->audit;
    const Request *request = audit->request;
    Verdict *verdict = audit->verdict;
    Profile *profile = &evaluation->profile;
    Fault fault;
    if (!profile_candidate(request->problem, &request->sizes, audit->candidate, &request->target->hardware, profile,
                           &fault)) {
        fault_append(&fault, "; at the timed size, %s", verdict->sizes);
        return (evaluation->gpu && fault.kind == FAULT_LIMIT) || audit_reject(audit, &fault);
    }
    verdict->time_source = TIME_MODELLED;
    verdict->time_us = profile->total.us;
    snprintf(verdict->bottleneck.resource, sizeof verdict->bottleneck.resource, "%s",
             model_resource_name(profile->bottleneck));
    snprintf(verdict->bottleneck.summary, sizeof verdict->bottleneck.summary, "%s", profile->summary);
    return true;
}

static bool measure_time(Evaluation *evaluation) {
    Verdict *verdict = evaluation->audit.verdict;
    if (!audit_on_gpu(&evaluation->audit, evaluation->gpu, &verdict->time_us)) return false;
    verdict->time_source = TIME_MEASURED;
    return true;
}

typedef enum { ALWAYS, WITH_GPU } Condition;

/* Stages run cheapest first; the first finding ends the evaluation. */
static const struct {
    const char *name;
    Condition condition;
    bool (*run)(Evaluation *evaluation);
} STAGES[] = {
    {"compile", ALWAYS, compile_candidate},
    {"small_sizes", ALWAYS, check_small_sizes},
    {"model", ALWAYS, model_time},
    {"gpu", WITH_GPU, measure_time},
};

static void begin_verdict(const Request *request, Verdict *verdict) {
    const Hardware *hardware = &request->target->hardware;
    *verdict =
        (Verdict){.quick = request->quick, .floor_us = model_floor_us(hardware, request->problem, &request->sizes)};
    char *sizes = sizes_format(request->problem, &request->sizes);
    snprintf(verdict->sizes, sizeof verdict->sizes, "%s", sizes);
    snprintf(verdict->problem, sizeof verdict->problem, "%s", request->problem->name);
    snprintf(verdict->gpu, sizeof verdict->gpu, "%s", hardware->name);
    free(sizes);
}

bool evaluate(const Request *request, Verdict *verdict, Error *error) {
    if (!lanes_choose(error)) return false;
    Evaluation evaluation = {.audit = {.request = request, .random = {request->seed}, .verdict = verdict}};
    if (request->target->measured && !(evaluation.gpu = gpu_open(error))) return false;
    begin_verdict(request, verdict);
    for (size_t i = 0; i < COUNT_OF(STAGES); i++) {
        bool on_gpu = STAGES[i].condition == WITH_GPU;
        if (on_gpu && !evaluation.gpu) continue;
        verdict_add_check(verdict, STAGES[i].name);
        if (request->on_stage) request->on_stage(request->context, STAGES[i].name, on_gpu, verdict);
        if (!STAGES[i].run(&evaluation)) break;
    }
    binary_free(evaluation.audit.candidate);
    binary_free(evaluation.audit.oracle);
    if (evaluation.gpu) gpu_close(evaluation.gpu);
    return true;
}
