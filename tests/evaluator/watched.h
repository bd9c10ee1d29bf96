/* The rig under the shadow checks. */
#pragma once

#include "tests/evaluator/rig.h"

/* Runs the tests on the open rig: without the shadow state unless `checked_only`, with it, and with it under the
 * restless schedule. Then it closes the rig. */
int watched_run_tests(const struct CMUnitTest *tests, size_t count, bool checked_only);

/* These fail on the shadow's first finding too, and leave it in `rig.fault`. */
bool watched_launch(Launch launch);
/* Calls `solve` with these parameters, and replays its plan. */
bool watched_call(const void *parameters, size_t bytes);

/* One cluster of so many blocks, or a launch without clusters for 1. */
bool watched_run(const char *kernel, uint32_t blocks, uint32_t threads);

#define assert_runs(kernel, blocks, threads) assert_ran(watched_run(kernel, blocks, threads))
#define assert_faults(kernel, blocks, threads, kind, part)                                                             \
    assert_fault(watched_run(kernel, blocks, threads), kernel, kind, part)

/* `out` starts with these words. */
#define assert_words(...) assert_out(0, (int)COUNT_OF(((int[]){__VA_ARGS__})), ((int[]){__VA_ARGS__})[i])
