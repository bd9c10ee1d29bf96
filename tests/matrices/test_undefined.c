#include "evaluator/audit/shadow/shadow.h"
#include "tests/evaluator/rig.h"

static bool is_undefined(const char *kernel, uint32_t threads, int thread, int index) {
    rig.in->ints[0] = thread;
    rig.in->ints[1] = index;
    Shadow *shadow = shadow_attach(rig.device, true);
    run_kernel(kernel, 1, threads);
    assert_int_equal(shadow_findings(shadow)->count, 0);
    shadow_check_output(shadow, &(Allocation){.buffer = address_buffer(rig.tensors[1]), .bytes = RIG_BYTES});
    bool found = shadow_findings(shadow)->count;
    shadow_detach(shadow, rig.device);
    return found;
}

/* `expected` may use the thread and the index of an element, or its row and column in a sum. */
#define assert_undefined(kernel, threads, expected)                                                                    \
    for (int i = 0; i < 4 * (threads); i++) {                                                                          \
        int thread = i / 4, index = i % 4;                                                                             \
        int row = thread / 32 * 16 + thread % 32 / 4 + index / 2 * 8, column = thread % 4 * 2 + index % 2;             \
        if (is_undefined(kernel, threads, thread, index) != (expected))                                                \
            fail_msg("%s: [%d][%d] is %s", kernel, row, column, (expected) ? "defined" : "undefined");                 \
    }

TEST(an_undefined_factor_spoils_just_its_row_or_column) {
    static const char *const KERNELS[] = {"integers", "halves", "doubles", "sparse"};
    for (size_t k = 0; k < COUNT_OF(KERNELS); k++)
        assert_undefined(KERNELS[k], 32, row == 10 || column == 5 || (row == 0 && column == 1));
    assert_undefined("quad_pairs", 32, thread == 21 || (thread % 16 < 4 && index == 2));
}

TEST(an_undefined_element_moves_with_its_matrix) {
    assert_undefined("moved", 32, row == 3 && column == 7);
    assert_undefined("stored_and_loaded", 32, row == 3 && column == 7);
}

TEST(unwritten_shared_memory_spoils_just_its_row_or_column_of_a_wgmma) {
    assert_undefined("group", 128, row == 42 || column == 5);
}

static int open_kernels(__attribute__((unused)) void **state) {
    rig_open("undefined_matrices.cu", "H100", false);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_undefined_factor_spoils_just_its_row_or_column),
        cmocka_unit_test(an_undefined_element_moves_with_its_matrix),
        cmocka_unit_test(unwritten_shared_memory_spoils_just_its_row_or_column_of_a_wgmma),
    };
    return cmocka_run_group_tests(tests, open_kernels, rig_close);
}
