/* Compiles a problem's oracle, beside the candidate if there is a thread to spare. */
#pragma once

#include "evaluator/compile/binary.h"
#include "evaluator/evaluate.h"

#include <pthread.h>

typedef struct {
    const Request *request;
    pthread_t thread;
    bool running, compiled;
    Binary *binary;
    Diagnostics diagnostics;
} Oracle;

/* For Request.oracle. The caller frees the result with binary_free. */
Binary *oracle_compile(const Request *request, Diagnostics *diagnostics);

/* The caller calls oracle_free. */
void oracle_start(Oracle *oracle, const Request *request);
/* The oracle owns the result. */
Binary *oracle_wait(Oracle *oracle, Fault *fault);
void oracle_free(Oracle *oracle);
