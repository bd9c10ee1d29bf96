/* A GPU device with kernels.cu loaded, for tests that write their plans by hand. */
#pragma once

#include "evaluator/gpu/gpu.h"
#include "tests/support/test.h"

typedef struct {
    Binary *binary;
    Gpu *gpu;
    Device *device;
    Plan plan;
    Fault fault;
} Rig;

/* cmocka fixtures: the first pair for the group, the second for each test. */
int rig_compile(void **state);
int rig_discard(void **state);
int rig_open(void **state);
int rig_close(void **state);

#define RIG_TEST(name)                                                                                                 \
    static void name##_body(Rig *rig);                                                                                 \
    static void name(void **state) { name##_body(*state); }                                                            \
    static void name##_body(Rig *rig)

#define RIG_CASE(name) cmocka_unit_test_setup_teardown(name, rig_open, rig_close)

#define assert_succeeds(rig, call)                                                                                     \
    do {                                                                                                               \
        if (!(call)) fail_msg("%s", (rig)->fault.message);                                                             \
    } while (0)

/* The parameters of the kernel `add`. */
typedef struct {
    int32_t amount, padding, count, more_padding;
    Address data;
} AddParameters;

/* These append to the plan. */
Address rig_allocate(Rig *rig, uint64_t bytes);
void rig_step(Rig *rig, Step step);
void rig_upload(Rig *rig, Address to, const void *data, size_t bytes);
/* One thread a block, unless the caller changes the result before the next append. */
Launch *rig_launch(Rig *rig, const char *kernel, uint32_t blocks, const void *parameters);

bool rig_replay(Rig *rig);
int rig_read(Rig *rig, Address from);
Address rig_variable(const Rig *rig, const char *name);
