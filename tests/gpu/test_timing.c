/* Times from activity records. Expected values are worked out from the clock in stand_in/stand_in.h. */
#include "common/clock.h"
#include "tests/gpu/rig.h"
#include "tests/gpu/stand_in/stand_in.h"

#include <math.h>
#include <stdlib.h>

static bool time_plan(Rig *rig, double *microseconds) {
    GpuTime time = {0};
    bool timed = plan_allocate(&rig->plan, rig->device, &rig->fault) &&
                 gpu_time_plan(rig->device, &rig->plan, &time, &rig->fault);
    *microseconds = time.us;
    return timed;
}

static long nanoseconds(Rig *rig) {
    double microseconds = 0;
    assert_succeeds(rig, time_plan(rig, &microseconds));
    return lround(microseconds * 1000);
}

/* A memset, two kernels with a free between them, and a copy. */
static void plan_some_of_everything(Rig *rig) {
    Address data = rig_allocate(rig, 64), scratch = rig_allocate(rig, 64);
    rig_step(rig, (Step){.kind = STEP_FILL, .to = data, .bytes = 64});
    rig_launch(rig, "add", 4, &(AddParameters){.count = 4, .data = scratch});
    rig_step(rig, (Step){.kind = STEP_FREE, .to = scratch});
    rig_launch(rig, "add", 3, &(AddParameters){.count = 3, .data = data});
    rig_step(rig, (Step){.kind = STEP_COPY, .to = data + 32, .from = data, .bytes = 32});
}

enum { WORK_NS = STAND_IN_FILL_NS + STAND_IN_COLD_NS + (4 + 3) * STAND_IN_BLOCK_NS + STAND_IN_COPY_NS };

/* The first event comes a gap before the first operation. */
static void assert_events_time_it_with(Rig *rig, const char *fault) {
    plan_some_of_everything(rig);
    setenv("CUDA_STAND_IN", fault, 1);
    assert_int_equal(nanoseconds(rig), WORK_NS + 4 * STAND_IN_GAP_NS);
    assert_contains(gpu_untraced(rig->gpu), "lost activity records");
    unsetenv("CUDA_STAND_IN");
    assert_int_equal(nanoseconds(rig), WORK_NS + 4 * STAND_IN_GAP_NS);
}

RIG_TEST(every_run_starts_with_a_cold_cache_and_the_flush_is_not_timed) {
    rig_launch(rig, "add", 5, &(AddParameters){0});
    assert_int_equal(nanoseconds(rig), STAND_IN_COLD_NS + 5 * STAND_IN_BLOCK_NS);
    assert_int_equal(nanoseconds(rig), STAND_IN_COLD_NS + 5 * STAND_IN_BLOCK_NS);
}

RIG_TEST(a_time_spans_all_the_work_and_none_of_the_hosts_latency) {
    plan_some_of_everything(rig);
    assert_int_equal(nanoseconds(rig), WORK_NS + 3 * STAND_IN_GAP_NS);
    assert_int_equal(nanoseconds(rig), WORK_NS + 3 * STAND_IN_GAP_NS);
}

RIG_TEST(a_plan_longer_than_the_drivers_queue_waits_but_does_not_deadlock) {
    for (int i = 0; i < STAND_IN_QUEUE_DEPTH; i++) rig_launch(rig, "count", 1, NULL);
    double start = clock_seconds();
    assert_true(nanoseconds(rig) > STAND_IN_QUEUE_DEPTH * STAND_IN_BLOCK_NS);
    assert_true(clock_seconds() - start >= 0.05);
    assert_int_equal(rig_read(rig, rig_variable(rig, "hidden")), STAND_IN_QUEUE_DEPTH);
}

RIG_TEST(dropped_records_leave_it_to_events) { assert_events_time_it_with(rig, "dropped_copies"); }

RIG_TEST(records_without_timestamps_leave_it_to_events) { assert_events_time_it_with(rig, "untimed_copies"); }

RIG_TEST(kernels_without_records_leave_it_to_events) { assert_events_time_it_with(rig, "missing_kernels"); }

RIG_TEST(a_plan_with_no_work_gives_no_time) {
    double microseconds = 0;
    assert_false(time_plan(rig, &microseconds));
    assert_int_equal(rig->fault.kind, FAULT_UNWRITTEN_OUTPUT);
}

RIG_TEST(a_fault_while_timed_is_the_candidates) {
    double microseconds = 0;
    rig_launch(rig, "follow", 1, &(Address){0});
    assert_false(time_plan(rig, &microseconds));
    assert_int_equal(rig->fault.kind, FAULT_OUT_OF_BOUNDS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_CASE(every_run_starts_with_a_cold_cache_and_the_flush_is_not_timed),
        RIG_CASE(a_time_spans_all_the_work_and_none_of_the_hosts_latency),
        RIG_CASE(a_plan_longer_than_the_drivers_queue_waits_but_does_not_deadlock),
        RIG_CASE(dropped_records_leave_it_to_events),
        RIG_CASE(records_without_timestamps_leave_it_to_events),
        RIG_CASE(kernels_without_records_leave_it_to_events),
        RIG_CASE(a_plan_with_no_work_gives_no_time),
        RIG_CASE(a_fault_while_timed_is_the_candidates),
    };
    return cmocka_run_group_tests(tests, rig_compile, rig_discard);
}
