#include "tests/evaluator/rig.h"

static void assert_thread_32_faults(const char *kernel, const char *kind, const char *part) {
    Launch launch = rig_describe(kernel, 1, 32);
    launch.dynamic_shared = 128;
    assert_ran(rig_launch(launch));
    launch.block[0] = 33;
    assert_fault(rig_launch(launch), kernel, kind, part);
    assert_contains(rig.fault.message, "thread 32 ");
}

TEST(global_accesses_stay_in_their_buffer) {
    assert_thread_32_faults("read_after", "out_of_bounds", "`in`");
    assert_thread_32_faults("write_before", "out_of_bounds", "`out`");
    assert_thread_32_faults("write_far", "out_of_bounds", "a write");
    assert_thread_32_faults("write_null", "out_of_bounds", "a write");
    assert_thread_32_faults("vector_after", "out_of_bounds", "16 bytes");
    assert_thread_32_faults("atomic_after", "out_of_bounds", "an atomic update");
    assert_thread_32_faults("copy_after", "out_of_bounds", "`in`");
    assert_kernel_faults("last_lane", 32, "out_of_bounds", "thread 31 ");
}

TEST(variables_have_bounds) {
    assert_thread_32_faults("constant_after", "out_of_bounds", "`table`");
    assert_thread_32_faults("variable_after", "out_of_bounds", "`variable`");
    assert_thread_32_faults("local_after", "out_of_bounds", "a local array, which has 128");
}

TEST(one_shared_array_does_not_run_into_the_next) {
    assert_thread_32_faults("shared_after", "out_of_bounds", "byte 128 of the shared `first`");
    assert_thread_32_faults("shared_before", "out_of_bounds", "byte -4 of the shared `second`");
    assert_thread_32_faults("dynamic_after", "out_of_bounds", "dynamic shared memory");
}

TEST(inputs_are_read_only) { assert_thread_32_faults("write_input", "input_modified", "`in`"); }

TEST(accesses_are_aligned_to_their_size) {
    assert_thread_32_faults("misaligned_global", "out_of_bounds", "8 past a multiple of 16");
    assert_thread_32_faults("misaligned_shared", "out_of_bounds", "4 past a multiple of 8");
    assert_thread_32_faults("misaligned_local", "out_of_bounds", "4 past a multiple of 8");
    assert_thread_32_faults("misaligned_atomic", "out_of_bounds", "4 past a multiple of 16");
}

TEST(an_unknown_instruction_is_unsupported_and_named) {
    assert_kernel_faults("texture", 32, "unsupported", "`tex.1d");
    assert_kernel_faults("im2col", 32, "unsupported", ".im2col");
    assert_kernel_faults("sm_number", 32, "unsupported", "%smid");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(global_accesses_stay_in_their_buffer),
        cmocka_unit_test(variables_have_bounds),
        cmocka_unit_test(one_shared_array_does_not_run_into_the_next),
        cmocka_unit_test(inputs_are_read_only),
        cmocka_unit_test(accesses_are_aligned_to_their_size),
        cmocka_unit_test(an_unknown_instruction_is_unsupported_and_named),
    };
    return rig_run_tests("bounds.cu", tests, COUNT_OF(tests));
}
