#include "tests/hopper/hopper.h"

#include "common/floats.h"

TEST(loads_complete_on_their_mbarrier) {
    assert_runs("loads", 1, 128);
    assert_out(0, 256, i / 128 * 1000 + i % 128);
}

TEST(each_lane_has_its_own_copies) {
    assert_runs("rows", 1, 32);
    assert_out(0, 256, i ^ 31 * 8);
}

TEST(stores_complete_in_groups) {
    assert_runs("stores", 1, 64);
    assert_out(0, 384, 3 * i);
}

TEST(copies_reach_other_blocks) {
    assert_runs("to_the_next_block", 4, 32);
    assert_out(0, 128, (i + 96) % 128);
    assert_runs("to_several_blocks", 4, 32);
    assert_out(0, 128, i / 32 == 2 ? -1 : 100 + i % 32);
}

typedef union {
    uint16_t halves[32];
    uint32_t words[16];
    int32_t ints[16];
    float floats[16];
    uint64_t wide[8];
    int64_t longs[8];
    double doubles[8];
} Row;

#define assert_reduced(field, expression)                                                                              \
    for (size_t i = 0; i < COUNT_OF(got->field); i++) {                                                                \
        __typeof__(got->field[0]) a = old->field[i], b = given->field[i];                                              \
        if (got->field[i] != (__typeof__(a))(expression)) fail_msg("element %zu is not %s", i, #expression);           \
    }                                                                                                                  \
    got++

TEST(reductions_apply_their_operation_to_each_element) {
    /* Of either sign, and an ordinary number as any type of float. */
    for (uint32_t i = 0; i < 64; i++)
        rig.in->halves[i] = (uint16_t)(0x3c00 + i * 397 % 0x800 + (i * 5 % 3 ? 0 : 0x8000));
    assert_runs("reductions", 1, 16);
    Row rows[2], results[16];
    memcpy(rows, rig.in, sizeof rows);
    memcpy(results, rig.out, sizeof results);
    for (int i = 0; i < 32; i++) rig.in->ints[i] = i;
    const Row *old = rows, *given = rows + 1, *got = results;
    assert_reduced(words, a + b);
    assert_reduced(ints, a < b ? a : b);
    assert_reduced(words, a > b ? a : b);
    assert_reduced(words, a & b);
    assert_reduced(words, a | b);
    assert_reduced(words, a ^ b);
    assert_reduced(words, a >= b ? 0 : a + 1);
    assert_reduced(words, a == 0 || a > b ? b : a - 1);
    assert_reduced(floats, a + b);
    assert_reduced(wide, a + b);
    assert_reduced(longs, a < b ? a : b);
    assert_reduced(wide, a ^ b);
    assert_reduced(doubles, a + b);
    assert_reduced(halves, half_from_float(float_from_half(a) + float_from_half(b)));
    assert_reduced(halves, float_from_half(a) < float_from_half(b) ? a : b);
    assert_reduced(halves, float_from_bfloat(a) > float_from_bfloat(b) ? a : b);
}

TEST(reductions_from_several_blocks_add_up) {
    assert_ran(watched_launch(rig_describe("sum_of_blocks", 100, 32)));
    assert_out(0, 32, 100 * i + 32 * 4950);
    assert_runs("sum_in_block_0", 4, 32);
    assert_out(0, 32, 4 * i + 32 * 6);
}

static bool copy(const char *kernel, int bytes, int shared_offset, int global_offset) {
    memcpy(rig.in, (int[]){bytes, shared_offset, global_offset}, 3 * sizeof(int));
    bool ran = watched_run(kernel, 1, 1);
    memcpy(rig.in, (int[]){0, 1, 2}, 3 * sizeof(int));
    return ran;
}

TEST(copies_are_aligned_and_in_bounds) {
    for (const char *const *kernel = (const char *[]){"any_load", "any_store", NULL}; *kernel; kernel++) {
        assert_ran(copy(*kernel, 240, 16, RIG_BYTES - 240));
        assert_fault(copy(*kernel, 240, 32, 0), *kernel, "out_of_bounds", "`slots`");
        assert_fault(copy(*kernel, 240, 0, RIG_BYTES - 224), *kernel, "out_of_bounds", "");
        assert_fault(copy(*kernel, 32, 0, -16), *kernel, "out_of_bounds", "");
        assert_fault(copy(*kernel, 32, 8, 0), *kernel, "out_of_bounds", "16");
        assert_fault(copy(*kernel, 32, 0, 8), *kernel, "out_of_bounds", "16");
        assert_fault(copy(*kernel, 24, 0, 0), *kernel, "out_of_bounds", "16");
    }
    assert_faults("to_a_block_too_many", 2, 1, "out_of_bounds", "");
}

TEST(inputs_are_read_only) {
    rig.in->ints[3] = 0;
    bool ran = copy("any_store", 16, 0, 1024);
    rig.in->ints[3] = 3;
    assert_fault(ran, "any_store", "input_modified", "`in`");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loads_complete_on_their_mbarrier),
        cmocka_unit_test(each_lane_has_its_own_copies),
        cmocka_unit_test(stores_complete_in_groups),
        cmocka_unit_test(copies_reach_other_blocks),
        cmocka_unit_test(reductions_apply_their_operation_to_each_element),
        cmocka_unit_test(reductions_from_several_blocks_add_up),
        cmocka_unit_test(copies_are_aligned_and_in_bounds),
        cmocka_unit_test(inputs_are_read_only),
    };
    hopper_open("bulk.cu");
    return watched_run_tests(tests, COUNT_OF(tests), false);
}
