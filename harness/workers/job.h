/* An evaluation as JSON, complete enough for another process or machine to run, and the worker's end of it.
 *
 * A worker reads one job on stdin, and writes JSON lines on stdout:
 *     {"stage": NAME, "on_gpu": BOOL, "verdict": SO_FAR}    as each stage starts
 *     {"verdict": VERDICT} or {"error": MESSAGE}            last */
#pragma once

#include "evaluator/evaluate.h"

/* The hidden command that calls job_serve. */
#define JOB_COMMAND "internal-evaluate"

/* A worker whose "compile" stage takes more processor time than this ends with SIGXCPU. Unlike time on the clock, that
 * does not depend on what else the machine is doing. */
#define JOB_COMPILE_VARIABLE "WHET_COMPILE_SECONDS"
#define JOB_DEFAULT_COMPILE_SECONDS 20.0

/* The variable's value, or the default. NaN if it is not a positive number. */
double job_compile_seconds(void);

/* The request's callback is not carried. The caller frees the result. */
char *job_encode(const Request *request);

/* Runs the job on stdin, confined, and returns the exit status. */
int job_serve(void);
