#include "evaluator/plan/plan.h"

#include <stdio.h>
#include <stdlib.h>

static bool blame(const Step *step, Fault *fault) {
    if (!fault->line) fault->line = step->line;
    if (step->refusal) fault_append(fault, PLAN_REFUSAL_REMARK, step->refusal_line, step->refusal);
    return false;
}

bool plan_allocate(const Plan *plan, Device *device, Fault *fault) {
    for (size_t i = 0; i < plan->steps.count; i++) {
        const Step *step = &plan->steps.items[i];
        if (step->kind != STEP_ALLOCATE) continue;
        Allocation allocation = {.buffer = address_buffer(step->to), .bytes = step->bytes, .role = ROLE_SCRATCH};
        snprintf(allocation.name, sizeof allocation.name, PLAN_SCRATCH_NAME, step->line);
        if (!device->operations->allocate(device, &allocation, fault)) return blame(step, fault);
    }
    return true;
}

static bool dispatch(const Step *step, Device *device, Fault *fault) {
    const DeviceOperations *operations = device->operations;
    switch (step->kind) {
    case STEP_ALLOCATE: return true;
    case STEP_FREE: operations->release(device, address_buffer(step->to)); return true;
    case STEP_FILL: return operations->fill(device, step->to, step->value, step->bytes, fault);
    case STEP_COPY: return operations->copy(device, step->to, step->from, step->bytes, fault);
    case STEP_UPLOAD: return operations->write(device, step->to, step->data, step->bytes, true, fault);
    case STEP_LAUNCH: return operations->launch(device, &step->launch, fault);
    }
    return true;
}

bool plan_issue(const Step *step, Device *device, Fault *fault) {
    return dispatch(step, device, fault) || blame(step, fault);
}

bool plan_replay(const Plan *plan, Device *device, Fault *fault) {
    for (size_t i = 0; i < plan->steps.count; i++)
        if (!plan_issue(&plan->steps.items[i], device, fault)) return false;
    return device->operations->synchronize(device, fault);
}

void plan_free(Plan *plan) {
    free(plan->steps.items);
    arena_free(&plan->arena);
    *plan = (Plan){0};
}
