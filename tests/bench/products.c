/* Prints how fast the emulator runs each kernel of products.cu, on one thread, as a share of the rate at which this
 * CPU does nothing but multiply and add. */
#include "common/file.h"
#include "evaluator/audit/shadow/shadow.h"
#include "tests/evaluator/rig.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { RUNS = 25, THREADS = 128, TOTAL_OF_A_THREAD = 128 * 64 * 64, CHAINS = 12, NATIVE_STEPS = 1 << 19 };

static double cpu_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

/* Defines a function that runs independent chains of multiply-adds on vectors of that many floats, and gives its flops.
 */
#define DEFINE_NATIVE(name, width, ...)                                                                                \
    __attribute__((noinline, __VA_ARGS__)) static double name(volatile float *seed) {                                  \
        float __attribute__((vector_size(4 * (width)))) sums[CHAINS] = {0}, factor = sums[0] + *seed;                  \
        for (int i = 0; i < CHAINS; i++) sums[i] += *seed;                                                             \
        for (int step = 0; step < NATIVE_STEPS; step++)                                                                \
            _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++) sums[i] = sums[i] * factor + factor;             \
        for (int i = 0; i < CHAINS * (width); i++) *seed = sums[i / (width)][i % (width)] / 2;                         \
        return 2.0 * (width)*CHAINS * NATIVE_STEPS;                                                                    \
    }

DEFINE_NATIVE(native_portable, 4, )
#ifdef __x86_64__
DEFINE_NATIVE(native_avx2, 8, target("avx2,fma"))
DEFINE_NATIVE(native_avx512, 16, target("avx512f"))
#endif

static double native_rate(void) {
    double (*native)(volatile float *) = native_portable, best = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) native = native_avx2;
    if (__builtin_cpu_supports("avx512f")) native = native_avx512;
#endif
    volatile float seed = 0.5f;
    for (int run = 0; run < RUNS; run++) {
        double start = cpu_seconds(), flops = native(&seed);
        best = fmax(best, flops / (cpu_seconds() - start));
    }
    return best;
}

static double emulated_rate(const char *kernel, bool checks) {
    double best = 0;
    for (int run = 0; run < RUNS; run++) {
        Shadow *shadow = checks ? shadow_attach(rig.device, true) : NULL;
        double start = cpu_seconds();
        run_kernel(kernel, 1, THREADS);
        best = fmax(best, 2.0 * THREADS * TOTAL_OF_A_THREAD / (cpu_seconds() - start));
        assert_out(0, THREADS, TOTAL_OF_A_THREAD);
        if (!shadow) continue;
        assert_int_equal(shadow_findings(shadow)->count, 0);
        shadow_detach(shadow, rig.device);
    }
    return best;
}

TEST(measure) {
    static const char *const KERNELS[] = {"ldmatrix_mma", "wmma", "wgmma"};
    Error error;
    char *source = file_read_text(TESTS_FOLDER "/bench/products.cu", 1 << 20, &error);
    assert_non_null(source);
    rig_open_source(source, "H100", false);
    free(source);
    emulator_options(rig.device)->threads = 1;
    double native = native_rate();
    printf("%-13s %6.1f GFLOP/s\n", "native", native * 1e-9);
    for (size_t i = 0; i < COUNT_OF(KERNELS); i++) {
        double plain = emulated_rate(KERNELS[i], false), checked = emulated_rate(KERNELS[i], true);
        printf("%-13s %6.1f GFLOP/s, %3.0f%% of native; with every check %6.1f, %3.0f%%\n", KERNELS[i], plain * 1e-9,
               100 * plain / native, checked * 1e-9, 100 * checked / native);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(measure)};
    return cmocka_run_group_tests(tests, NULL, rig_close);
}
