/* Runs a source once in the emulator, with no checks on its results. */
#pragma once

#include "evaluator/fault.h"
#include "problems/problem.h"

/* `tensors` has the bytes of each of the problem's tensors. The outputs are filled: as arrays of Expected, if `oracle`.
 */
bool run_source(const Problem *problem, const char *source, const Sizes *sizes, void *const tensors[], bool oracle,
                Fault *fault);
