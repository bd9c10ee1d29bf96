#include "tests/hopper/hopper.h"

static int digits(uint32_t x, uint32_t y, uint32_t z) { return (int)(x + 10 * y + 100 * z); }

static void check_specials(uint32_t width, uint32_t height, uint32_t depth, bool explicit) {
    Launch launch = rig_describe("specials", 0, 1);
    memcpy(launch.grid, (uint32_t[]){4, 6, 2}, sizeof launch.grid);
    if (explicit) memcpy(launch.cluster, (uint32_t[]){width, height, depth}, sizeof launch.cluster);
    assert_ran(watched_launch(launch));
    for (uint32_t block = 0; block < 48; block++) {
        uint32_t x = block % 4, y = block / 4 % 6, z = block / 24;
        int expected[] = {digits(x / width, y / height, z / depth),
                          digits(4 / width, 6 / height, 2 / depth),
                          digits(x % width, y % height, z % depth),
                          digits(width, height, depth),
                          (int)(x % width + width * (y % height + height * (z % depth))),
                          (int)(width * height * depth),
                          explicit};
        assert_out(8 * block, 7, expected[i]);
    }
}

TEST(special_registers_place_a_block_in_its_cluster) {
    check_specials(2, 3, 1, true);
    check_specials(2, 2, 2, true);
    check_specials(1, 1, 1, false);
}

TEST(blocks_read_and_write_each_other) {
    Launch launch = rig_describe("exchange", 16, 32);
    memcpy(launch.cluster, (uint32_t[]){4, 1, 1}, sizeof launch.cluster);
    assert_ran(watched_launch(launch));
    assert_out(0, 512, i / 128 * 128 + i % 4 * 32 + i % 32);
    assert_out(512, 512, -(i / 128 * 128 + (i + 96) % 128));
}

TEST(generic_pointers_reach_other_blocks) {
    Launch launch = rig_describe("generic_pointers", 2, 32);
    memcpy(launch.cluster, launch.grid, sizeof launch.cluster);
    launch.dynamic_shared = 32 * 16;
    assert_ran(watched_launch(launch));
    assert_out(0, 64, 1000 * (i < 32) + 10 * (i % 32) + 7);
    assert_out(64, 64, 11 * (i < 32));
    assert_out(128, 64, 1);
    assert_out(192, 64, 11 * (i / 32));
}

TEST(atomics_reach_other_blocks) {
    assert_runs("remote_atomics", 4, 64);
    assert_words(0, 252, 255 * 128, 0, 253, 0, 256, 254, 0, 0, 255, 0);
    assert_out(16, 256, 1);
}

TEST(an_mbarrier_takes_arrivals_from_other_blocks) {
    assert_runs("remote_arrivals", 4, 32);
    assert_out(0, 128, (4 - i / 32) * (i % 32));
    assert_runs("remote_expectation", 2, 32);
    assert_out(0, 32, 40 + i);
}

TEST(the_cluster_barrier_splits_and_skips_exited_threads) {
    assert_runs("split_barrier", 4, 64);
    assert_out(0, 128, (i / 32 + 3) % 4 + 1 + 2 + 3);
}

TEST(asynchronous_stores_and_reductions_count_their_bytes) {
    assert_runs("posted", 2, 32);
    assert_out(0, 512, i);
    assert_out(512, 4, i % 2 ? 248 + 256 * (i / 2) : 31 * 16);
}

TEST(an_election_picks_the_same_one_member) {
    assert_runs("elections", 1, 64);
    assert_out(0, 128, 1);
}

TEST(a_copy_reports_to_the_block_that_gets_it) {
    assert_faults("barrier_in_the_sender", 2, 32, "out_of_bounds", "must be in the block that it copies to");
}

TEST(warpgroups_trade_registers) {
    assert_faults("too_many_registers", 1, 384, "hang", "registers that never come free");
    Launch launch = rig_describe("registers_moved", 1, 384);
    launch.registers = 160;
    assert_false(watched_launch(launch));
    launch.registers = 168;
    assert_ran(watched_launch(launch));
    assert_runs("registers_moved", 1, 384);
    assert_out(0, 384, i + 1);
}

TEST(remote_accesses_have_bounds) {
    assert_faults("no_such_block", 2, 32, "out_of_bounds", "");
    assert_faults("past_a_remote_array", 2, 32, "out_of_bounds", "`first`");
}

TEST(barriers_that_wait_for_each_other_are_found) {
    assert_false(watched_run("crossed_barriers", 2, 64));
    assert_true(rig.fault.kind == FAULT_HANG || rig.fault.kind == FAULT_BARRIER_DIVERGENCE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(special_registers_place_a_block_in_its_cluster),
        cmocka_unit_test(blocks_read_and_write_each_other),
        cmocka_unit_test(generic_pointers_reach_other_blocks),
        cmocka_unit_test(atomics_reach_other_blocks),
        cmocka_unit_test(an_mbarrier_takes_arrivals_from_other_blocks),
        cmocka_unit_test(the_cluster_barrier_splits_and_skips_exited_threads),
        cmocka_unit_test(asynchronous_stores_and_reductions_count_their_bytes),
        cmocka_unit_test(an_election_picks_the_same_one_member),
        cmocka_unit_test(a_copy_reports_to_the_block_that_gets_it),
        cmocka_unit_test(warpgroups_trade_registers),
        cmocka_unit_test(remote_accesses_have_bounds),
        cmocka_unit_test(barriers_that_wait_for_each_other_are_found),
    };
    hopper_open("clusters.cu");
    return watched_run_tests(tests, COUNT_OF(tests), false);
}
