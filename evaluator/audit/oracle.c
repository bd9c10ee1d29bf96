#include "evaluator/audit/oracle.h"

#include "evaluator/audit/trial.h"
#include "problems/reference.h"

#include <stdlib.h>

static void *compile(void *argument) {
    Oracle *oracle = argument;
    const Request *request = oracle->request;
    char *source = reference_oracle(request->problem, request->allowance);
    oracle->binary = binary_compile(source, NULL, &request->target->hardware, &oracle->diagnostics);
    oracle->compiled = true;
    free(source);
    return NULL;
}

void oracle_start(Oracle *oracle, const Request *request) {
    *oracle = (Oracle){.request = request};
    oracle->running = request->threads > 1 && pthread_create(&oracle->thread, NULL, compile, oracle) == 0;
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
    binary_free(oracle->binary);
}
