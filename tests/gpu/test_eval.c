/* `whet eval` from the command line, with the stand-in driver and without it. */
#include "common/json.h"
#include "common/process.h"
#include "tests/gpu/stand_in/stand_in.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdlib.h>

static Process *eval_sum(const char *device, const char *const *environment, int status) {
    const char *file = TESTS_FOLDER "/gpu/sum.cu";
    const char *arguments[] = {WHET_PROGRAM, "eval", "sum", file, "--size", "N=5000", "--json", NULL, NULL, NULL};
    if (device) arguments[7] = "--device", arguments[8] = device;
    Error error;
    Process *whet = process_run(&(ProcessOptions){.arguments = arguments, .environment = environment}, &error);
    if (!whet)
        fail_msg("%s", error.message);
    else if (whet->state != PROCESS_EXITED || whet->code != status)
        fail_msg("whet ended with %d: %s%s", whet->code, text_string(&whet->output), text_string(&whet->log));
    return whet;
}

static cJSON *verdict_of(const Process *whet) { return cJSON_Parse(text_string(&whet->output)); }

static int clear_faults(void **state) {
    (void)state;
    return unsetenv("CUDA_STAND_IN");
}

TEST(the_gpu_is_used_unasked_and_its_records_give_the_time) {
    Process *whet = eval_sum(NULL, NULL, 0);
    cJSON *verdict = verdict_of(whet);
    const cJSON *time = json_get(verdict, "time");
    assert_string_equal(json_string(verdict, "verdict", ""), "ok");
    assert_string_equal(json_string(time, "source", ""), "measured");
    assert_string_equal(json_string(time, "gpu", ""), "NVIDIA H100 stand-in");
    assert_int_equal(lround(json_number(time, "us", 0) * 1000),
                     STAND_IN_FILL_NS + STAND_IN_COLD_NS + (20 + 1) * STAND_IN_BLOCK_NS + 2 * STAND_IN_GAP_NS);
    cJSON_Delete(verdict);
    process_free(whet);
}

TEST(an_unusable_gpu_is_passed_over_aloud) {
    setenv("CUDA_STAND_IN", "old_driver", 1);
    Process *whet = eval_sum(NULL, NULL, 0);
    cJSON *verdict = verdict_of(whet);
    assert_string_equal(json_string(json_get(verdict, "time"), "source", ""), "modelled");
    assert_contains(text_string(&whet->log), "update the driver");
    cJSON_Delete(verdict);
    process_free(whet);
}

/* The variable hides a real GPU, should this machine have one. */
TEST(asking_for_a_gpu_where_there_is_none_is_an_error) {
    Process *whet = eval_sum("gpu", (const char *[]){"CUDA_VISIBLE_DEVICES=", NULL}, 2);
    assert_contains(text_string(&whet->log), "--device gpu: ");
    assert_contains(text_string(&whet->log), "--device emulator");
    process_free(whet);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_gpu_is_used_unasked_and_its_records_give_the_time, clear_faults),
        cmocka_unit_test_teardown(an_unusable_gpu_is_passed_over_aloud, clear_faults),
        cmocka_unit_test_teardown(asking_for_a_gpu_where_there_is_none_is_an_error, clear_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
