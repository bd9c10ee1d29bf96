#include "tests/hopper/hopper.h"

TEST(a_parity_passes_once_its_phase_is_over) {
    assert_runs("parities", 1, 1);
    assert_words(2, 2, 1, 1, 2, 2);
}

TEST(a_token_holds_the_state_before_its_arrival) {
    assert_runs("tokens", 1, 1);
    assert_words(10, 7, 0, 1, 1, 0);
}

TEST(a_phase_needs_its_arrivals_and_its_bytes) {
    assert_runs("transactions", 1, 1);
    assert_words(0, 0, 1, 0, 1);
}

TEST(a_drop_lowers_the_count_of_later_phases) {
    assert_runs("drops", 1, 1);
    assert_words(0, 1, 0, 1);
    assert_runs("dwindling", 1, 96);
    assert_out(0, 96, i < 64 ? i / 32 : 3);
}

TEST(an_invalidated_mbarrier_is_plain_memory) {
    assert_runs("reuse", 1, 1);
    assert_words(1, 77, 0);
}

TEST(phases_order_warps_and_lanes) {
    assert_runs("rotation", 1, 96);
    assert_out(0, 96, (i + 5 * 33) % 96);
    assert_runs("ring", 1, 64);
    assert_out(0, 7 * 32, i ^ 31);
    assert_runs("relay", 1, 32);
    assert_out(0, 32, (i + 31) * (32 - i) / 2);
}

TEST(an_mbarrier_tracks_cp_async) {
    assert_runs("tracked_copies", 1, 64);
    assert_out(0, 128, i ^ 63);
}

TEST(a_phase_that_cannot_end_is_a_hang) {
    assert_faults("arrives_too_few", 1, 64, "hang", "");
    assert_faults("expects_too_much", 1, 64, "hang", "");
}

TEST(an_mbarrier_must_be_initialised) {
    assert_faults("never_initialised", 1, 1, "uninitialized_read", "");
    assert_faults("invalidated", 1, 1, "uninitialized_read", "");
}

TEST(an_mbarrier_is_aligned_and_in_bounds) {
    assert_faults("misaligned", 1, 1, "out_of_bounds", "");
    assert_runs("past_the_array", 1, 2);
    assert_faults("past_the_array", 1, 3, "out_of_bounds", "`objects`");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_parity_passes_once_its_phase_is_over),
        cmocka_unit_test(a_token_holds_the_state_before_its_arrival),
        cmocka_unit_test(a_phase_needs_its_arrivals_and_its_bytes),
        cmocka_unit_test(a_drop_lowers_the_count_of_later_phases),
        cmocka_unit_test(an_invalidated_mbarrier_is_plain_memory),
        cmocka_unit_test(phases_order_warps_and_lanes),
        cmocka_unit_test(an_mbarrier_tracks_cp_async),
        cmocka_unit_test(a_phase_that_cannot_end_is_a_hang),
        cmocka_unit_test(an_mbarrier_must_be_initialised),
        cmocka_unit_test(an_mbarrier_is_aligned_and_in_bounds),
    };
    hopper_open("barriers.cu");
    return watched_run_tests(tests, COUNT_OF(tests), false);
}
