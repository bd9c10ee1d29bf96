#include "evaluator/profile/profile.h"

#include "evaluator/profile/sample.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Ops to spend on the whole plan, and the most that one sample may take. */
enum { SAMPLE_OPS = 2 * 1000 * 1000, MAX_SAMPLE_OPS = 200 * 1000 * 1000 };

enum { SAMPLE_PAIRS = 16, THOROUGH = 32 };
/* Away from the ends of the grid, where blocks are often idle. */
#define SAMPLE_PHASE 0.3

typedef struct {
    const Binary *binary;
    const Hardware *hardware;
    Profile *profile;
    const Runner *runner;
    double *touched; /* bytes of each tensor */
    double slowest_us;
    bool partial;   /* a launch has left blocks out */
    uint64_t scale; /* of the sample */
    const Step **largest;
} Profiler;

static Resource tightest(const Estimate *estimate) {
    Resource found = 0;
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        if (estimate->needs[resource] > estimate->needs[found]) found = resource;
    return found;
}

static void describe_launch(const Profiler *profiler, const Launch *launch, const Estimate *estimate,
                            const double *counts) {
    const Hardware *hardware = profiler->hardware;
    char name[96];
    ptx_plain_name(launch->kernel->name, name, sizeof name);
    Text text = {0};
    text_printf(&text, "Modelled: `%s` takes %.1f us. Each limit alone would take, in us:", name, estimate->us);
    const char *separator = " ";
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        if (estimate->needs[resource] < 0.05 * estimate->us) continue;
        text_printf(&text, "%s%s %.1f", separator, model_resource_name(resource), estimate->needs[resource]);
        separator = ", ";
    }
    uint32_t per_sm = launch->resident_blocks / (uint32_t)hardware->sms,
             warps = (launch_threads(launch) + LANES - 1) / LANES;
    text_printf(&text, ". It has %" PRIu64 " blocks of %u threads; an SM holds %u, which is %.0f%% occupancy.",
                launch_blocks(launch), launch_threads(launch), per_sm,
                100.0 * per_sm * warps * LANES / hardware->max_threads_per_sm);
    if (counts[COUNT_SECTORS] > 1.2 * counts[COUNT_SECTORS_IDEAL])
        text_printf(&text, " Global accesses touch %.1fx the sectors that coalesced ones would.",
                    counts[COUNT_SECTORS] / counts[COUNT_SECTORS_IDEAL]);
    if (counts[COUNT_SHARED_CYCLES] > 1.2 * counts[COUNT_SHARED_IDEAL])
        text_printf(&text, " Bank conflicts make shared memory %.1fx slower.",
                    counts[COUNT_SHARED_CYCLES] / counts[COUNT_SHARED_IDEAL]);
    snprintf(profiler->profile->summary, sizeof profiler->profile->summary, "%s", text.data);
    text_free(&text);
}

static void add_estimate(Profile *profile, const Estimate *estimate) {
    profile->total.us += estimate->us;
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        profile->total.needs[resource] += estimate->needs[resource];
}

static void note_touched(Profiler *profiler, uint32_t buffer, double read, double written) {
    for (size_t i = 0; i < profiler->runner->problem->tensor_count; i++) {
        const Allocation *tensor = &profiler->runner->tensors[i];
        if (tensor->buffer == buffer) profiler->touched[i] += tensor->role == ROLE_INPUT ? read : written;
    }
}

static bool profile_launch(Profiler *profiler, Device *device, const Step *step, uint64_t ops, Fault *fault) {
    const Launch *launch = &step->launch;
    Counters counters;
    const Resources *resources = &profiler->binary->resources[launch->kernel - profiler->binary->module->functions];
    counters_init(&counters, profiler->hardware, launch, resources);
    emulator_options(device)->observer = &counters.observer;
    LaunchCost *cost =
        LIST_APPEND(profiler->profile->launches, (LaunchCost){launch->kernel, (double)launch_blocks(launch), 0});
    bool ran = sample_launch(
        device, step,
        &(Sampling){.ops = ops * profiler->scale, .pairs = SAMPLE_PAIRS * profiler->scale, .phase = SAMPLE_PHASE},
        &cost->ops, fault);
    emulator_options(device)->observer = NULL;
    if (ran) {
        /* The block that finishes a tile last may be the one to write it, and in a sample none is last. */
        for (size_t i = 0; counters.atomics.count && i < profiler->runner->problem->tensor_count; i++)
            note_touched(profiler, profiler->runner->tensors[i].buffer, 0, INFINITY);
        profiler->partial |= counters.blocks < launch_blocks(launch);
        counters_scale(&counters, launch_blocks(launch));
        Estimate estimate = model_launch(profiler->hardware, launch, resources,
                                         emulator_program(device, launch->kernel, fault), &counters);
        add_estimate(profiler->profile, &estimate);
        size_t function = (size_t)(launch->kernel - profiler->binary->module->functions);
        if (step == profiler->largest[function])
            profiler->profile->metrics[function] = model_metrics(profiler->hardware, launch, &counters, &estimate);
        for (size_t i = 0; i < counters.footprints.count; i++) {
            const Footprint *footprint = &counters.footprints.items[i];
            note_touched(profiler, footprint->buffer, footprint->read, footprint->written);
        }
        profiler->profile->flops += counters.counts[COUNT_FLOPS];
        if (estimate.us > profiler->slowest_us) describe_launch(profiler, launch, &estimate, counters.counts);
        profiler->slowest_us = fmax(profiler->slowest_us, estimate.us);
    }
    counters_free(&counters);
    return ran;
}

static double all_threads(const Step *step) {
    return step ? (double)launch_blocks(&step->launch) * launch_threads(&step->launch) : 0;
}

const Step **profile_largest_launches(const Plan *plan, const PtxModule *module) {
    const Step **largest = memory_new(module->function_count, sizeof(const Step *));
    for (const Step *step = plan->steps.items; step < plan->steps.items + plan->steps.count; step++) {
        if (step->kind != STEP_LAUNCH) continue;
        const Step **slot = &largest[step->launch.kernel - module->functions];
        if (all_threads(step) > all_threads(*slot)) *slot = step;
    }
    return largest;
}

static bool profile_plan(Profiler *profiler, const Plan *plan, Device *device, Fault *fault) {
    profiler->largest = profile_largest_launches(plan, profiler->binary->module);
    uint64_t launches = 0;
    for (size_t i = 0; i < plan->steps.count; i++) launches += plan->steps.items[i].kind == STEP_LAUNCH;
    for (const Step *step = plan->steps.items; step < plan->steps.items + plan->steps.count; step++) {
        if (step->kind == STEP_LAUNCH ? !profile_launch(profiler, device, step, SAMPLE_OPS / launches, fault)
                                      : !plan_issue(step, device, fault))
            return false;
        if (step->kind != STEP_FILL && step->kind != STEP_COPY && step->kind != STEP_UPLOAD) continue;
        note_touched(profiler, address_buffer(step->from), (double)step->bytes, 0);
        note_touched(profiler, address_buffer(step->to), 0, (double)step->bytes);
        Estimate estimate = model_transfer(profiler->hardware, step);
        add_estimate(profiler->profile, &estimate);
    }
    return true;
}

bool profile_candidate(const Problem *problem, const Sizes *sizes, const Binary *binary, const Hardware *hardware,
                       uint64_t seed, bool thorough, Profile *profile, Fault *fault) {
    *profile = (Profile){.metrics = memory_new(binary->module->function_count, sizeof(Metrics))};
    EmulatorOptions options = {.threads = 1, .instruction_budget = MAX_SAMPLE_OPS, .sparse = true};
    Runner runner;
    Profiler profiler = {binary,
                         hardware,
                         profile,
                         &runner,
                         memory_new(problem->tensor_count, sizeof(double)),
                         0,
                         false,
                         thorough ? THOROUGH : 1,
                         NULL};
    Plan plan = {0};
    bool profiled =
        runner_open(&runner, problem, binary, hardware, emulator_open(binary->module, &options, fault), fault) &&
        sample_prepare(&runner, sizes, seed, fault) && runner_plan(&runner, &plan, fault) &&
        profile_plan(&profiler, &plan, runner.device, fault);
    profile->coverage = 1;
    for (size_t i = 0; profiled && i < problem->tensor_count; i++)
        profile->coverage = fmin(profile->coverage, profiler.touched[i] / (double)runner.tensors[i].bytes);
    free(profiler.touched);
    free(profiler.largest);
    plan_free(&plan);
    runner_close(&runner);
    profile->bottleneck = tightest(&profile->total);
    /* A wait may be for what a block that was left out of an earlier launch would have written. */
    if (!profiled && fault->kind == FAULT_HANG && profiler.partial) fault->kind = FAULT_LIMIT;
    if (!profiled && fault->kind == FAULT_LIMIT) fault_append(fault, ", so its time cannot be modelled");
    return profiled;
}

void profile_free(Profile *profile) {
    free(profile->launches.items);
    free(profile->metrics);
}

double profile_ops(const Profile *profile) {
    double total = 0;
    for (size_t i = 0; i < profile->launches.count; i++) total += profile->launches.items[i].ops;
    return total;
}

double profile_block_ops(const Profile *profile, const Launch *launch) {
    double nearest = INFINITY, ops = 0;
    for (size_t i = 0; i < profile->launches.count; i++) {
        const LaunchCost *cost = &profile->launches.items[i];
        double gap = fabs(cost->blocks - (double)launch_blocks(launch));
        if (cost->kernel != launch->kernel || gap > nearest) continue;
        ops = gap < nearest ? cost->ops / cost->blocks : fmax(ops, cost->ops / cost->blocks);
        nearest = gap;
    }
    return ops;
}
