#include "problems/dtype.h"
#include "tests/support/test.h"

#include <math.h>

static double round_trip(const char *name, double value) {
    const Dtype *dtype = dtype_find(name);
    _Alignas(8) char elements[32] = {0};
    dtype->store(elements, 3, value);
    return dtype->load(elements, 3);
}

TEST(ties_round_to_even) {
    assert_true(round_trip("float16", 2049) == 2048);
    assert_true(round_trip("float16", 2051) == 2052);
    assert_true(round_trip("bfloat16", 257) == 256);
    assert_true(round_trip("float32", 16777219) == 16777220);
}

TEST(a_value_just_off_a_tie_is_not_rounded_twice) {
    assert_true(round_trip("float16", 2049 + 1e-9) == 2050);
    assert_true(round_trip("float16", -2051 + 1e-9) == -2050);
    assert_true(round_trip("bfloat16", 257 + 1e-9) == 258);
}

TEST(each_type_holds_the_limits_that_it_states) {
    for (size_t i = 0; dtype_at(i); i++) {
        const Dtype *dtype = dtype_at(i);
        assert_true(round_trip(dtype->name, dtype->largest) == dtype->largest);
        assert_true(round_trip(dtype->name, dtype->smallest) == dtype->smallest);
        if (!dtype_is_floating(dtype)) continue;
        assert_true(isinf(round_trip(dtype->name, dtype->largest * (1 + 2 * dtype->roundoff))));
        assert_true(round_trip(dtype->name, 1 + dtype->roundoff) == 1);
        assert_true(round_trip(dtype->name, 1 + 2 * dtype->roundoff) > 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ties_round_to_even),
        cmocka_unit_test(a_value_just_off_a_tie_is_not_rounded_twice),
        cmocka_unit_test(each_type_holds_the_limits_that_it_states),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
