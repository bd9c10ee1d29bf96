#include "tests/hopper/hopper.h"

static void check(const char *kernel, uint32_t blocks, const char *kind) {
    rig.in->ints[0] = 0;
    if (!watched_run(kernel, blocks, 64))
        fail_msg("%s, when sound, line %d: %s", kernel, rig.fault.line, rig.fault.message);
    assert_out(0, 64, 64 + i);
    rig.in->ints[0] = 1;
    if (watched_run(kernel, blocks, 64)) fail_msg("%s has no finding", kernel);
    if (strcmp(fault_kind_name(rig.fault.kind), kind) != 0)
        fail_msg("%s has %s: %s", kernel, fault_kind_name(rig.fault.kind), rig.fault.message);
}

TEST(a_load_lasts_until_its_own_phase_is_seen) {
    check("read_before_the_wait", 1, "race");
    check("wait_not_passed_on", 1, "race");
    check("wait_whose_result_is_ignored", 1, "race");
    check("wait_on_another_barrier", 1, "race");
    check("wait_for_the_phase_before", 1, "race");
    check("copy_that_no_barrier_tracks", 1, "race");
    check("atomic_on_a_copy", 1, "race");
}

TEST(a_load_must_follow_the_last_use_of_its_slots) {
    check("load_over_readers", 1, "race");
    check("load_over_a_load", 1, "race");
    check("two_copies_to_one_place", 1, "race");
    check("multicast_over_a_remote_reader", 2, "race");
}

TEST(an_arrival_orders_only_what_came_before) {
    check("write_after_arriving", 1, "race");
    check("arrival_for_the_warp", 1, "race");
    check("write_between_arrival_and_wait", 2, "race");
}

TEST(an_mbarrier_is_initialised_before_others_use_it) {
    check("use_before_initialisation", 1, "race");
    check("initialised_by_all", 1, "race");
}

TEST(a_fence_reaches_as_far_as_its_scope) { check("flag_for_one_block_only", 2, "race"); }

TEST(a_store_needs_a_barrier_and_a_proxy_fence) {
    check("store_without_a_proxy_fence", 1, "race");
    check("fence_before_the_others_write", 1, "race");
    check("store_before_the_barrier", 1, "race");
    check("fence_in_the_block_that_wrote", 2, "race");
}

TEST(a_store_lasts_until_its_thread_waits_for_its_group) {
    check("write_under_a_store", 1, "race");
    check("wait_in_another_thread", 1, "race");
    check("store_never_committed", 1, "race");
    check("store_over_a_store", 1, "race");
    check("result_read_after_a_wait_for_the_source", 1, "race");
}

TEST(remote_accesses_need_the_cluster_barrier) {
    check("remote_read_without_a_barrier", 2, "race");
    check("posted_value_not_waited_for", 2, "race");
}

TEST(a_block_must_be_known_to_run) {
    check("exit_during_a_load", 1, "race");
    check("sender_leaves", 2, "race");
    check("block_may_not_have_started", 2, "race");
    check("multicast_to_a_block_that_leaves", 2, "race");
    for (int reader = 0; reader < 2; reader++) {
        rig.in->ints[1] = reader;
        check("block_may_have_exited", 2, "race");
    }
}

TEST(copies_carry_undefined_bytes) { check("undefined_bytes_sent", 2, "uninitialized_read"); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_load_lasts_until_its_own_phase_is_seen),
        cmocka_unit_test(a_load_must_follow_the_last_use_of_its_slots),
        cmocka_unit_test(an_arrival_orders_only_what_came_before),
        cmocka_unit_test(an_mbarrier_is_initialised_before_others_use_it),
        cmocka_unit_test(a_fence_reaches_as_far_as_its_scope),
        cmocka_unit_test(a_store_needs_a_barrier_and_a_proxy_fence),
        cmocka_unit_test(a_store_lasts_until_its_thread_waits_for_its_group),
        cmocka_unit_test(remote_accesses_need_the_cluster_barrier),
        cmocka_unit_test(a_block_must_be_known_to_run),
        cmocka_unit_test(copies_carry_undefined_bytes),
    };
    hopper_open("races.cu");
    return watched_run_tests(tests, COUNT_OF(tests), true);
}
