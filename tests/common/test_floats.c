#include "common/floats.h"
#include "tests/support/test.h"

#include <math.h>

/* The value of a finite, positive number with 15 bits of exponent and fraction, by IEEE 754-2019, 3.4. */
static double defined_value(uint32_t bits, int fraction_bits) {
    int bias = (1 << (14 - fraction_bits)) - 1, exponent = (int)(bits >> fraction_bits);
    double fraction = ldexp(bits & ((1U << fraction_bits) - 1), -fraction_bits);
    return exponent ? ldexp(1 + fraction, exponent - bias) : ldexp(fraction, 1 - bias);
}

/* Checks each value below `infinity`, and the rounding on either side of the midpoint to the next. */
static void check_format(float (*widen)(uint32_t), uint32_t (*narrow)(float), int fraction_bits, uint32_t infinity) {
    for (uint32_t bits = 0; bits < infinity; bits++) {
        double value = defined_value(bits, fraction_bits);
        float midpoint = (float)((value + defined_value(bits + 1, fraction_bits)) / 2);
        assert_int_equal(float_bits(widen(bits)), float_bits((float)value));
        assert_int_equal(float_bits(widen(bits | 0x8000)), float_bits((float)-value));
        assert_int_equal(narrow((float)value), bits);
        assert_int_equal(narrow((float)-value), bits | 0x8000);
        assert_int_equal(narrow(nextafterf(midpoint, 0)), bits);
        assert_int_equal(narrow(midpoint), bits + (bits & 1));
        assert_int_equal(narrow(nextafterf(midpoint, INFINITY)), bits + 1);
    }
    assert_true(widen(infinity) == INFINITY);
    assert_true(isnan(widen(infinity + 1)));
    assert_int_equal(narrow(-INFINITY), infinity | 0x8000);
    assert_int_equal(narrow(NAN), 0x7fff);
    assert_int_equal(narrow(-NAN), 0x7fff);
}

TEST(every_half_converts_and_rounds_to_nearest_even) { check_format(float_from_half, half_from_float, 10, 0x7c00); }

TEST(every_bfloat_converts_and_rounds_to_nearest_even) {
    check_format(float_from_bfloat, bfloat_from_float, 7, 0x7f80);
}

TEST(a_large_float_overflows_half) { assert_int_equal(half_from_float(1e30f), 0x7c00); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_half_converts_and_rounds_to_nearest_even),
        cmocka_unit_test(every_bfloat_converts_and_rounds_to_nearest_even),
        cmocka_unit_test(a_large_float_overflows_half),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
