#include "harness/llm/chat.h"
#include "tests/support/test.h"

#include <stdlib.h>

/* The bodies below are written with ' for ". */
static AttemptResult read_body(const char *body, Reply *reply, Error *error) {
    char *json = strdup(body);
    for (char *at = json; (at = strchr(at, '\''));) *at = '"';
    AttemptResult result = chat_read_body(json, reply, error);
    free(json);
    return result;
}

static Reply answer(const char *body) {
    Reply reply;
    Error error;
    assert_int_equal(read_body(body, &reply, &error), ATTEMPT_ANSWERED);
    return reply;
}

static void assert_failure(const char *body, AttemptResult expected, const char *reason) {
    Reply reply;
    Error error;
    assert_int_equal(read_body(body, &reply, &error), expected);
    assert_contains(error.message, reason);
}

TEST(comments_nulls_and_any_line_ends_are_allowed) {
    Reply reply = answer(": keep-alive\r\n\r\nevent: chunk\r\n"
                         "data:{'choices': [{'delta': {'content': null, 'reasoning': 'so'}}], 'error': null}\r\n\r\n"
                         "data: {'choices': [{'delta': {'content': 'a'}, 'finish_reason': null}], 'usage': null}\n\n"
                         "data: {'choices': [{'delta': {'content': 'b'}}]}\n\n"
                         "data: [DONE]");
    assert_string_equal(reply.text, "ab");
    assert_string_equal(reply.thoughts, "so");
    assert_int_equal(reply.finish, FINISH_COMPLETE);
    llm_free_reply(&reply);
}

TEST(a_finish_reason_ends_a_stream_that_has_no_end_mark) {
    Reply reply = answer("data: {'choices': [{'delta': {'content': 'a'}, 'finish_reason': 'length'}]}\n\n");
    assert_int_equal(reply.finish, FINISH_TRUNCATED);
    llm_free_reply(&reply);
}

TEST(tokens_that_show_only_in_the_total_count_as_output) {
    Reply reply = answer("{'choices': [{'message': {'content': 'a'}}],\n"
                         " 'usage': {'prompt_tokens': 10, 'completion_tokens': 5, 'total_tokens': 115}}");
    assert_int_equal(reply.tokens.input, 10);
    assert_int_equal(reply.tokens.output, 105);
    llm_free_reply(&reply);
}

TEST(what_is_not_a_whole_reply_is_a_failure) {
    assert_failure("", ATTEMPT_TRANSIENT, "not a chat completion");
    assert_failure("<html>Welcome</html>", ATTEMPT_TRANSIENT, "not a chat completion");
    assert_failure("data: {'choices': [{'delta': {'content': 'a'}}]}\n\n", ATTEMPT_TRANSIENT, "ended before");
    assert_failure("data: {'choices': [{'del", ATTEMPT_TRANSIENT, "broken JSON");
    assert_failure("{'error': 'model is loading'}", ATTEMPT_TRANSIENT, "model is loading");
    assert_failure("data: {'error': {'code': 'insufficient_quota', 'message': 'spent'}}\n", ATTEMPT_PERMANENT, "spent");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(comments_nulls_and_any_line_ends_are_allowed),
        cmocka_unit_test(a_finish_reason_ends_a_stream_that_has_no_end_mark),
        cmocka_unit_test(tokens_that_show_only_in_the_total_count_as_output),
        cmocka_unit_test(what_is_not_a_whole_reply_is_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
