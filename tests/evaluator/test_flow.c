#include "tests/evaluator/rig.h"

#include "tests/evaluator/kernels/flow.cu" // NOLINT(bugprone-suspicious-include)

/* Blocks of 80 end in half a warp. */
#define assert_runs_as_on_the_host(function)                                                                           \
    run_kernel("run_" #function, 3, 80);                                                                               \
    assert_out(0, 240, function((unsigned)i))

TEST(diverged_lanes_take_their_own_branches_and_rejoin) {
    assert_runs_as_on_the_host(branches);
    assert_out(1024, 240, i % 80 < 64 ? UINT32_MAX : 0xffff);
}

TEST(loops_have_their_own_trip_counts_and_rejoin) {
    assert_runs_as_on_the_host(loops);
    assert_out(1024, 64, UINT32_MAX);
}

TEST(a_loop_may_have_two_entries) { assert_runs_as_on_the_host(tangle); }
TEST(lanes_recurse_to_different_depths) { assert_runs_as_on_the_host(recursion); }
TEST(a_switch_sends_each_lane_to_its_case) { assert_runs_as_on_the_host(cases); }
TEST(structs_and_pointers_to_locals_pass_through_calls) { assert_runs_as_on_the_host(records); }
TEST(lanes_call_through_different_pointers) { assert_runs_as_on_the_host(pointers); }
TEST(local_and_constant_arrays_take_computed_indices) { assert_runs_as_on_the_host(arrays); }

TEST(a_jump_table_is_followed) {
    run_kernel("jump_table", 1, 32);
    assert_out(0, 32, 10 + i % 3 * 10);
}

TEST(one_access_reaches_three_spaces_through_generic_pointers) {
    run_kernel("generic", 1, 32);
    assert_out(0, 32, i + 1000 * (i % 3 == 2));
    assert_out(32, 32, i + 1000 * (i % 3 == 0));
    assert_out(64, 32, i + 1000 * (i % 3 == 1));
    assert_out(96, 32, i % 3 == 0 ? 1 : i % 3 == 1 ? 0 : 2);
}

TEST(threads_are_numbered_along_x_first) {
    Launch launch = rig_describe("indices", 2, 5);
    launch.grid[1] = launch.block[2] = 3;
    launch.grid[2] = launch.block[1] = 4;
    assert_ran(rig_launch(launch));
    assert_out(0, 24 * 60, i / 60 * 100 + i % 60 % 32);
}

TEST(endless_recursion_is_a_hang) { assert_kernel_faults("overflow", 1, "hang", "stack"); }
TEST(a_failed_assertion_names_its_thread) { assert_kernel_faults("asserts", 32, "bad_launch", "thread 5 "); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(diverged_lanes_take_their_own_branches_and_rejoin),
        cmocka_unit_test(loops_have_their_own_trip_counts_and_rejoin),
        cmocka_unit_test(a_loop_may_have_two_entries),
        cmocka_unit_test(lanes_recurse_to_different_depths),
        cmocka_unit_test(a_switch_sends_each_lane_to_its_case),
        cmocka_unit_test(structs_and_pointers_to_locals_pass_through_calls),
        cmocka_unit_test(lanes_call_through_different_pointers),
        cmocka_unit_test(local_and_constant_arrays_take_computed_indices),
        cmocka_unit_test(a_jump_table_is_followed),
        cmocka_unit_test(one_access_reaches_three_spaces_through_generic_pointers),
        cmocka_unit_test(threads_are_numbered_along_x_first),
        cmocka_unit_test(endless_recursion_is_a_hang),
        cmocka_unit_test(a_failed_assertion_names_its_thread),
    };
    return rig_run_tests("flow.cu", tests, COUNT_OF(tests));
}
