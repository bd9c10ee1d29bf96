/* CUDA's math library is PTX too, and exercises most of the arithmetic. */
#include "evaluator/emulator/lanes/lanes.h"
#include "tests/evaluator/rig.h"

#include <math.h>
#include <stdlib.h>

enum { POINTS = 1024 };

static long double power(long double x) { return powl(x, 2.5); }
static long double inverse_root(long double x) { return 1 / sqrtl(x); }

/* The errors are those of the CUDA C++ Programming Guide, "Mathematical Functions", from the rounded result. */
typedef struct {
    const char *kernel;
    long double (*exact)(long double);
    double from, to;
    int digits;
    double ulps;
} Function;

static const Function FUNCTIONS[] = {
    {"test_expf", expl, -100, 88, 24, 2},
    {"test_exp2f", exp2l, -140, 127, 24, 2},
    {"test_expm1f", expm1l, -3, 3, 24, 1},
    {"test_logf", logl, 1e-3, 50, 24, 1},
    {"test_log1pf", log1pl, -0.9, 9, 24, 1},
    {"test_erff", erfl, -5, 5, 24, 2},
    {"test_erfcf", erfcl, -3, 9, 24, 4},
    {"test_tanhf", tanhl, -10, 10, 24, 2},
    {"test_sinf", sinl, -10, 10, 24, 2},
    {"test_cosf", cosl, 1e5, 1e30, 24, 2},
    {"test_atanf", atanl, -20, 20, 24, 2},
    {"test_sqrtf", sqrtl, 0, 1e9, 24, 0},
    {"test_rsqrtf", inverse_root, 1e-3, 99, 24, 2},
    {"test_roundf", roundl, -128, 128, 24, 0},
    {"test___expf", expl, -4, 4, 24, 6},
    {"test_powf", power, 0, 1e3, 24, 4},
    {"test_exp", expl, -700, 700, 53, 1},
    {"test_log", logl, 1e-3, 50, 53, 1},
    {"test_erf", erfl, -6, 6, 53, 2},
    {"test_tanh", tanhl, -20, 20, 53, 1},
    {"test_sin", sinl, -10, 10, 53, 2},
    {"test_sin", sinl, 1e10, 1e200, 53, 2},
    {"test_pow", power, 0, 1e3, 53, 2},
    {"test_hexp", expl, -8, 8, 11, 0},
    {"test_h2log", logl, 2, 1026, 11, 0},
    {"test_bfloat_root", sqrtl, 0, 1, 8, 1},
};

static void check_function(const Function *function) {
    bool wide = function->digits > 24;
    for (int i = 0; i < POINTS; i++) {
        double x = function->from + (function->to - function->from) * i / POINTS;
        if (wide)
            rig.in->doubles[i] = x;
        else
            rig.in->floats[i] = (float)x;
    }
    run_kernel(function->kernel, POINTS / 128, 128);
    for (int i = 0; i < POINTS; i++) {
        double x = wide ? rig.in->doubles[i] : rig.in->floats[i], got = wide ? rig.out->doubles[i] : rig.out->floats[i];
        long double exact = function->exact(x);
        long double ulp = ldexpl(1, ilogbl(fmaxl(fabsl(exact), wide ? 0x1p-1022 : 0x1p-126)) + 1 - function->digits);
        if (!(fabsl(got - exact) <= (function->ulps + 0.501) * ulp))
            fail_msg("%s(%a) is %a on %s, not %La", function->kernel, x, got, getenv("WHET_VECTORS"), exact);
    }
}

TEST(math_functions_keep_their_documented_error_on_every_path) {
    const LanePath *path;
    for (size_t i = 0; (path = lanes_available(i)); i++) {
        setenv("WHET_VECTORS", path->name, 1);
        rig_open("math.cu", i ? "H100" : "A100", false);
        for (size_t j = 0; j < COUNT_OF(FUNCTIONS); j++) check_function(&FUNCTIONS[j]);
    }
    unsetenv("WHET_VECTORS");
}

static void count_up(void) {
    for (int i = 0; i < RIG_WORDS; i++) rig.in->ints[i] = i;
}

TEST(rounding_flushing_and_clamping_modifiers_apply) {
    static const float EXPECTED[] = {1,     1 + 0x1p-23f, 1, 0x1.555554p-2f, 1, 0, 0x1000002, 1 + 0x1p-10f, 2, -1,
                                     32767, -56,          1};
    count_up();
    run_kernel("modifiers", 1, 1);
    assert_memory_equal(rig.out->floats, EXPECTED, sizeof EXPECTED);
}

TEST(carries_pass_from_word_to_word) {
    unsigned __int128 wide[33], got[32];
    for (uint32_t i = 0; i < 4 * 33; i++) rig.in->words[i] = i * 0x85ebca6b;
    memcpy(wide, rig.in, sizeof wide);
    run_kernel("carries", 1, 32);
    memcpy(got, rig.out, sizeof got);
    for (int i = 0; i < 32; i++) assert_true(got[i] == wide[i] * ~wide[i + 1] + wide[i] - (~wide[i + 1] >> 3));
    assert_out(128, 32, (rig.in->words[i] * 0x9e3779b9U + 1ULL) * (rig.in->words[i] * 0x9e3779b9U) >> 32);
}

TEST(the_nth_set_bit_is_found_in_both_directions) {
    count_up();
    run_kernel("set_bits", 1, 7);
    assert_out(0, 7, ((int[]){-1, 1, 3, 3, 3, 5, 7})[i]);
}

TEST(the_newer_compiler_of_blackwell_gives_the_same_results) {
    if (compile_toolkit_version() < 12090) skip();
    rig_open("math.cu", "B200", false);
    run_kernel("blackwell", 1, 32);
    assert_out(0, 32, i < 10 ? 20 - i : i);
    assert_out(32, 32, 3 * i + 1);
    assert_out(64, 32, 2 * i - 26);
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++) check_function(&FUNCTIONS[i]);
}

static int open_file(__attribute__((unused)) void **state) {
    rig_open("math.cu", "H100", false);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(math_functions_keep_their_documented_error_on_every_path),
        cmocka_unit_test(rounding_flushing_and_clamping_modifiers_apply),
        cmocka_unit_test(carries_pass_from_word_to_word),
        cmocka_unit_test(the_nth_set_bit_is_found_in_both_directions),
        cmocka_unit_test(the_newer_compiler_of_blackwell_gives_the_same_results),
    };
    return cmocka_run_group_tests(tests, open_file, rig_close);
}
