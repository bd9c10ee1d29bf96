/* Finds the candidate in a model's reply. */
#pragma once

#include "evaluator/fault.h"
#include "harness/llm/llm.h"

/* Outside the model's thoughts: the last closed fenced block that defines `solve`; or else the last with a kernel, so
 * that the compiler can say what it lacks; or the whole reply, if that is bare code. The caller frees it.
 * NULL, with a fault that is worded for the model to read, if there is none or the reply was cut off. */
char *extract_candidate(const Reply *reply, Fault *fault);
