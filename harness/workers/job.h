/* An evaluation as JSON, complete enough for another process or machine to run, and the worker's end of it.
 *
 * A worker reads one job on stdin, and writes JSON lines on stdout:
 *     {"stage": NAME, "on_gpu": BOOL, "verdict": SO_FAR}    as each stage starts
 *     {"verdict": VERDICT} or {"error": MESSAGE}            last */
#pragma once

#include "evaluator/evaluate.h"

/* The hidden command that calls job_serve. */
#define JOB_COMMAND "internal-evaluate"

/* The request's callback is not carried. The caller frees the result. */
char *job_encode(const Request *request);

/* Runs the job on stdin, and returns the exit status. */
int job_serve(void);
