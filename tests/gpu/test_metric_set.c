/* whet's metrics against NVIDIA's real Profiler Host API, which needs no GPU. */
#include "common/memory.h"
#include "evaluator/gpu/metric_set.h"
#include "tests/support/test.h"

#include <cupti_version.h>
#include <stdio.h>

enum { MOST_PASSES = 5 };

/* CUPTI 26 is that of CUDA 12.8. */
static const struct {
    const char *chips;
    unsigned since;
} FAMILIES[] = {
    {"TU102 TU104 TU106 TU116 TU117", 0},
    {"GA100 GA102 GA103 GA104 GA106 GA107", 0},
    {"AD102 AD103 AD104 AD106 AD107", 0},
    {"GH100", 0},
    {"GB100", 26},
    {"GB102 GB110 GB202 GB203 GB205 GB206 GB207", 130000},
};

static ProfilerApi api;

static int load(__attribute__((unused)) void **state) {
    Error error;
    if (profiler_load(&api, &error)) return 0;
    print_error("%s\n", error.message);
    return -1;
}

static bool has(const MetricSet *set, const char *part) {
    for (size_t i = 0; i < set->count; i++)
        if (strstr(set->names[i], part)) return true;
    return false;
}

static void check_chip(const char *chip) {
    MetricSet set;
    Error error;
    if (!metric_set_open(&set, &api, chip, NULL, &error)) fail_msg("%s: %s", chip, error.message);
    bool hopper = string_equals(chip, "GH100");
    print_message("%s: %zu metrics in %zu passes\n", chip, set.count, set.passes);
    assert_int_equal(has(&set, "gmma"), hopper);
    assert_int_equal(set.count, METRIC_SET_MAX_NAMES - !hopper);
    assert_in_range(set.passes, 1, MOST_PASSES);
    metric_set_close(&set);
}

TEST(every_chip_from_turing_to_blackwell_has_every_metric_in_a_few_passes) {
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++) {
        char chips[64], *rest = chips;
        snprintf(chips, sizeof chips, "%s", FAMILIES[i].chips);
        while (rest && CUPTI_API_VERSION >= FAMILIES[i].since) check_chip(strsep(&rest, " "));
    }
}

/* Jetson Orin's. */
TEST(a_chip_with_no_dram_of_its_own_has_the_rest) {
    MetricSet set;
    Error error;
    if (!metric_set_open(&set, &api, "GA10B", NULL, &error)) fail_msg("%s", error.message);
    assert_false(has(&set, "dram__"));
    assert_int_equal(set.count, METRIC_SET_MAX_NAMES - 2);
    metric_set_close(&set);
}

TEST(an_unknown_chip_is_an_error) {
    MetricSet set;
    Error error;
    assert_false(metric_set_open(&set, &api, "GX900", NULL, &error));
    assert_contains(error.message, "cuptiProfilerHostInitialize");
    metric_set_close(&set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_chip_from_turing_to_blackwell_has_every_metric_in_a_few_passes),
        cmocka_unit_test(a_chip_with_no_dram_of_its_own_has_the_rest),
        cmocka_unit_test(an_unknown_chip_is_an_error),
    };
    return cmocka_run_group_tests(tests, load, NULL);
}
