/* What a model's server sends: each input is read as the body of a response, and as the text of a reply. */
#include "harness/llm/chat.h"
#include "harness/llm/extract.h"
#include "tests/fuzz/target.h"

static void extract(const Reply *reply) {
    Fault fault = {0};
    char *code = extract_candidate(reply, &fault);
    REQUIRE(code ? strstr(code, "solve") || strstr(code, "__global__") : fault.message[0] != '\0');
    free(code);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = input_string(data, size);
    Error error = {0};
    Reply reply;
    if (chat_read_body(text, &reply, &error) == ATTEMPT_ANSWERED) {
        REQUIRE(reply.tokens.input >= 0 && reply.tokens.output >= 0);
        extract(&reply);
        llm_free_reply(&reply);
    } else {
        REQUIRE(error.message[0]);
    }
    extract(&(Reply){.text = text, .thoughts = "", .finish = FINISH_COMPLETE});
    free(text);
    return 0;
}
