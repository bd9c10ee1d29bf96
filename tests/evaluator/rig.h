/* A file of kernels/, compiled once and loaded in the emulator, for a group of tests.
 *
 * Each kernel is `KERNEL(name)`, and takes `in` and `out`. A line that must fault ends in `// here`. */
#pragma once

#include "evaluator/emulator/emulator.h"
#include "evaluator/plan/launcher.h"
#include "tests/support/test.h"

enum { RIG_WORDS = 1 << 14, RIG_BYTES = 4 * RIG_WORDS, FIRST_VERSION_WITH_B200 = 12080 };

typedef union {
    int32_t ints[RIG_WORDS];
    uint32_t words[RIG_WORDS];
    uint16_t halves[2 * RIG_WORDS];
    float floats[RIG_WORDS];
    double doubles[RIG_WORDS / 2];
} RigTensor;

typedef struct {
    char *source;
    Hardware hardware;
    Binary *binary;
    Device *device;
    Launcher *launcher; /* if the file has a `solve` */
    Address tensors[2];
    RigTensor *in, *out; /* the device's own bytes. `in` starts as 0, 1, 2, ... and `out` is zeroed before each run. */
    Plan plan;           /* of the last call */
    Fault fault;
} Rig;

extern Rig rig;

/* The text of a file of kernels/. The caller frees it. */
char *rig_read(const char *file);
/* Closes whatever was open. Only `assembled` kernels have registers and shared memory as far as the launcher knows. */
void rig_open(const char *file, const char *gpu, bool assembled);
void rig_open_source(const char *source, const char *gpu, bool assembled);
int rig_close(void **state);

/* Runs the tests on a file compiled for an H100, and again for a B200, for which a newer compiler writes other PTX. */
int rig_run_tests(const char *file, const struct CMUnitTest *tests, size_t count);

/* A launch with nothing unusual, for a test to change. */
Launch rig_describe(const char *kernel, uint32_t blocks, uint32_t threads);
bool rig_launch(Launch launch);
/* Calls `solve(in, out, line)` with the line of `CASE(name)`, or 0 for NULL, and replays its plan. */
bool rig_call(const char *name);

/* The first line with `mark`, from the first mention of `(name)` on, or from the top for NULL. */
int rig_line(const char *name, const char *mark);

#define assert_ran(ran)                                                                                                \
    do {                                                                                                               \
        if (!(ran)) fail_msg("%s at line %d: %s", fault_kind_name(rig.fault.kind), rig.fault.line, rig.fault.message); \
    } while (0)
#define run_kernel(kernel, blocks, threads) assert_ran(rig_launch(rig_describe(kernel, blocks, threads)))

#define assert_fault(ran, name, expected_kind, part)                                                                   \
    do {                                                                                                               \
        if (ran) fail_msg("%s does not fault", name);                                                                  \
        assert_contains(rig.fault.message, part);                                                                      \
        assert_string_equal(fault_kind_name(rig.fault.kind), expected_kind);                                           \
        assert_int_equal(rig.fault.line, rig_line(name, "// here"));                                                   \
    } while (0)
#define assert_kernel_faults(kernel, threads, kind, part)                                                              \
    assert_fault(rig_launch(rig_describe(kernel, 1, threads)), kernel, kind, part)

/* For each `i` below `count`, out[first + i] is `expected`. */
#define assert_out(first, count, expected)                                                                             \
    for (int i = 0; i < (count); i++)                                                                                  \
        if (rig.out->words[(first) + i] != (uint32_t)(expected))                                                       \
    fail_msg("out[%d + %d] is %d, not %d", (int)(first), i, rig.out->ints[(first) + i], (int)(expected))
