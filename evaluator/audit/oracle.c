#include "evaluator/audit/oracle.h"

#include "evaluator/audit/trial.h"
#include "problems/reference.h"

#include <stdlib.h>

Binary *oracle_compile(const Request *request, Diagnostics *diagnostics) {
    char *source = reference_oracle(request->problem, request->allowance);
    Binary *binary = binary_compile(source, NULL, &request->target->hardware, diagnostics);
    free(source);
    return binary;
}

static void *compile(void *argument) {
    Oracle *oracle = argument;
    oracle->binary = oracle_compile(oracle->request, &oracle->diagnostics);
    oracle->compiled = true;
    return NULL;
}

void oracle_start(Oracle *oracle, const Request *request) {
    *oracle = (Oracle){.request = request, .compiled = request->oracle != NULL, .binary = request->oracle};
    oracle->running =
        !request->oracle && request->threads > 1 && pthread_create(&oracle->thread, NULL, compile, oracle) == 0;
}

static void join(Oracle *oracle) {
    if (oracle->running) pthread_join(oracle->thread, NULL);
    oracle->running = false;
}

Binary *oracle_wait(Oracle *oracle, Fault *fault) {
    join(oracle);
    if (!oracle->compiled) compile(oracle);
    if (oracle->binary) return oracle->binary;
    *fault = oracle->diagnostics.faults[0];
    trial_blame_oracle(fault);
    return NULL;
}

void oracle_free(Oracle *oracle) {
    join(oracle);
    if (!oracle->request->oracle) binary_free(oracle->binary);
}
