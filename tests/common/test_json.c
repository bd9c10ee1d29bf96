#include "common/json.h"
#include "tests/support/test.h"

#include <stdlib.h>

static void assert_printed(const char *string, const char *expected) {
    cJSON *value = cJSON_CreateString(string);
    char *text = json_print(value);
    assert_string_equal(text, expected);
    free(text);
    cJSON_Delete(value);
}

TEST(valid_utf8_is_kept_on_one_line) {
    assert_printed("\xc3\xa9 \xe8\xa1\x8c \xf0\x9f\x98\x80", "\"\xc3\xa9 \xe8\xa1\x8c \xf0\x9f\x98\x80\"");
    assert_printed("a\nb\033", "\"a\\nb\\u001b\"");
}

TEST(cut_overlong_surrogate_and_out_of_range_sequences_are_replaced) {
    assert_printed("z\xe8\xa1", "\"z??\"");
    assert_printed("\xc0\xaf", "\"??\"");
    assert_printed("\xed\xa0\x80", "\"???\"");
    assert_printed("\xf4\x90\x80\x80", "\"????\"");
}

TEST(a_parse_error_gives_its_place) {
    Error error;
    assert_null(json_parse("[1,\n  oops]", &error));
    assert_contains(error.message, "line 2, column 3");
    assert_null(json_parse("{} trailing", &error));
}

TEST(look_ups_chain_and_fall_back) {
    Error error;
    cJSON *json = json_parse("{\"a\": {\"n\": 2, \"s\": \"x\", \"b\": false}}", &error);
    assert_true(json_number(json_get(json, "a"), "n", 0) == 2);
    assert_true(json_number(json_get(json, "a"), "s", 7) == 7);
    assert_false(json_bool(json_get(json, "a"), "b", true));
    assert_string_equal(json_string(json_get(json, "A"), "s", "none"), "none");
    cJSON_Delete(json);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(valid_utf8_is_kept_on_one_line),
        cmocka_unit_test(cut_overlong_surrogate_and_out_of_range_sequences_are_replaced),
        cmocka_unit_test(a_parse_error_gives_its_place),
        cmocka_unit_test(look_ups_chain_and_fall_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
