#include "tests/evaluator/watched.h"

TEST(tiles_and_partitions_reduce_and_scan) {
    assert_runs("groups", 1, 64);
    assert_out(0, 64, 120 + i / 16 * 256);
    assert_out(64, 64, i | 15);
    assert_out(128, 64, i % 4 == 1 ? 2 * (i % 32 / 4 + 1) : 0);
    assert_runs("partitions", 1, 32);
    assert_out(0, 32, i / 4 + 1);
    assert_out(32, 32, i < 5 ? 4 : 31);
}

TEST(a_tile_can_span_warps) {
    assert_runs("large_tiles", 1, 128);
    assert_out(0, 128, 63 * 32 + i / 64 * 64 * 64);
    assert_out(128, 128, i / 64 * 64 + 40);
}

TEST(a_grid_synchronises) {
    Launch launch = rig_describe("grid_sync", 8, 64);
    launch.cooperative = true;
    assert_ran(watched_launch(launch));
    assert_out(24, 8, i + (i + 1) % 8 + (i + 2) % 8);
}

TEST(cub_reduces_scans_and_moves_tiles) {
    assert_runs("block_primitives", 1, 128);
    assert_out(0, 129, i < 128 ? i * (i + 1) / 2 : 127 * 64);
    assert_runs("partial_tile", 1, 64);
    assert_out(0, 256, i < 201 ? i : 0);
}

TEST(cub_sorts) {
    assert_runs("sorts", 1, 64);
    assert_out(0, 256, i < 128 ? i : 255 - i);
}

TEST(cub_ranks_by_matching) {
    assert_runs("ranks", 1, 64);
    assert_out(0, 64, i % 32 * 2 + i / 32);
}

TEST(atomic_references_work_at_each_width) {
    assert_ran(watched_launch(rig_describe("atomic_references", 2, 64)));
    assert_out(0, 66, i ? 63 : 128);
    assert_runs("narrow_atomics", 1, 64);
    assert_words(48 << 24 | 32 << 16 | 16 << 8, 63 << 16 | 62);
    assert_runs("wide_atomics", 1, 40);
    assert_words(40, 0, 80, 0, 5, 0, 6, 0);
}

TEST(pipelines_deliver_their_copies) {
    assert_runs("pipeline", 1, 32);
    assert_out(0, 32, 125 - 4 * i);
    assert_runs("pipeline_roles", 1, 64);
    assert_out(0, 160, i ^ 31);
}

TEST(barriers_semaphores_and_latches_order_threads) {
    assert_runs("completion", 1, 64);
    assert_out(0, 192, i / 64 * 64);
    assert_runs("semaphore_and_latch", 1, 40);
    assert_out(0, 41, 39 * 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_and_partitions_reduce_and_scan),
        cmocka_unit_test(a_tile_can_span_warps),
        cmocka_unit_test(a_grid_synchronises),
        cmocka_unit_test(cub_reduces_scans_and_moves_tiles),
        cmocka_unit_test(cub_sorts),
        cmocka_unit_test(cub_ranks_by_matching),
        cmocka_unit_test(atomic_references_work_at_each_width),
        cmocka_unit_test(pipelines_deliver_their_copies),
        cmocka_unit_test(barriers_semaphores_and_latches_order_threads),
    };
    rig_open("libraries.cu", "H100", false);
    int failures = watched_run_tests(tests, COUNT_OF(tests), false);
    if (compile_toolkit_version() < FIRST_VERSION_WITH_B200) return failures;
    rig_open("libraries.cu", "B200", false);
    return failures + watched_run_tests(tests, COUNT_OF(tests), false);
}
