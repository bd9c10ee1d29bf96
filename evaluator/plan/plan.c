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

static bool dispatch_rows(const Step *step, Device *device, Fault *fault) {
    const DeviceOperations *operations = device->operations;
    const Rows *rows = &step->rows;
    bool fills = step->kind == STEP_FILL, done = true;
    if (fills && operations->fill_rows) return operations->fill_rows(device, step->to, step->value, rows, fault);
    if (!fills && operations->copy_rows) return operations->copy_rows(device, step->to, step->from, rows, fault);
    for (uint64_t row = 0; done && row < rows->count; row++) {
        Address to = step->to + row * rows->to_pitch;
        done = fills ? operations->fill(device, to, step->value, rows->bytes, fault)
                     : operations->copy(device, to, step->from + row * rows->from_pitch, rows->bytes, fault);
    }
    return done;
}

static bool dispatch(const Step *step, Device *device, Fault *fault) {
    const DeviceOperations *operations = device->operations;
    if (step->rows.count) return dispatch_rows(step, device, fault);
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

bool plan_issue_all(const Plan *plan, Device *device, Fault *fault) {
    for (size_t i = 0; i < plan->steps.count; i++)
        if (!plan_issue(&plan->steps.items[i], device, fault)) return false;
    return true;
}

bool plan_replay(const Plan *plan, Device *device, Fault *fault) {
    return plan_issue_all(plan, device, fault) && device->operations->synchronize(device, fault);
}

void plan_free(Plan *plan) {
    free(plan->steps.items);
    arena_free(&plan->arena);
    *plan = (Plan){0};
}
