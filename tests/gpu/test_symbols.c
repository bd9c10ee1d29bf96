/* The names that whet binds, against NVIDIA's real CUPTI, which loads without a GPU. */
#include "evaluator/gpu/gpu.h"
#include "tests/support/test.h"

TEST(the_real_cupti_has_every_function_that_whet_uses) {
    unsigned version = 0;
    Error error;
    if (!gpu_probe_cupti(&version, &error)) fail_msg("%s", error.message);
    assert_true(version >= 18); /* that of CUDA 12.0 */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_real_cupti_has_every_function_that_whet_uses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
