#include "tests/evaluator/rig.h"

static size_t count_allocations(void) {
    size_t count = 0;
    for (size_t i = 0; i < rig.plan.steps.count; i++) count += rig.plan.steps.items[i].kind == STEP_ALLOCATE;
    return count;
}

TEST(variables_are_initialised_once_and_in_order) {
    for (int call = 1; call <= 2; call++) {
        assert_ran(rig_call("variables"));
        assert_int_equal(count_allocations(), call == 1 ? 3 : 0);
        assert_out(0, 4, ((int[]){1, 20, 3, 7})[i]);
        assert_out(4, 4, ((int[]){5, 6, 1, call})[i]);
    }
}

TEST(sorting_is_stable) {
    assert_ran(rig_call("sorting"));
    /* 3 undoes a factor of 7, modulo 10. */
    assert_out(0, 100, (9 - i / 10) * 3 % 10 + i % 10 * 10);
}

TEST(maps_and_strings_can_key_a_cache) {
    assert_ran(rig_call("caches"));
    assert_out(0, 7, ((int[]){2, 3, 2, 9, 4, 0, 29 + 1})[i]);
}

/* nvcc says: "extern declaration of the entity is treated as a static definition". */
TEST(an_extern_shared_variable_with_a_size_is_static) {
    assert_ran(rig_call("whole_extern"));
    assert_out(0, 32, 31 - i);
}

TEST(pinned_memory_can_be_copied_from_but_not_mapped) {
    assert_ran(rig_call("pinned"));
    assert_out(0, 1, 6);
    assert_fault(rig_call("mapped"), "mapped", "unsupported", "pinned");
}

TEST(what_nvcc_refuses_is_still_refused) {
    Diagnostics diagnostics;
    const char *source = "int f();\n__device__ int n = f();\nstatic int m = f();";
    assert_null(binary_compile(source, NULL, &rig.hardware, &diagnostics));
    assert_int_equal(diagnostics.faults[0].line, 2);
    assert_contains(diagnostics.faults[0].message, "dynamic initialization");
    rig_open_source("__global__ void k(int* out) { static int n = *out; *out = n; }", "H100", false);
    assert_false(binary_assemble(rig.binary, &rig.hardware, &rig.fault));
    assert_contains(rig.fault.message, "host function");
}

static int open_file(__attribute__((unused)) void **state) {
    rig_open("statics.cu", "H100", true);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variables_are_initialised_once_and_in_order),
        cmocka_unit_test(sorting_is_stable),
        cmocka_unit_test(maps_and_strings_can_key_a_cache),
        cmocka_unit_test(an_extern_shared_variable_with_a_size_is_static),
        cmocka_unit_test(pinned_memory_can_be_copied_from_but_not_mapped),
        cmocka_unit_test(what_nvcc_refuses_is_still_refused),
    };
    return cmocka_run_group_tests(tests, open_file, rig_close);
}
