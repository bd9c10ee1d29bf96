/* OpenAI's Chat Completions format, which most servers speak. */
#pragma once

#include "harness/llm/provider.h"

/* Reads the body of a successful response: server-sent events, or the plain JSON of a server that does not stream.
 * On ATTEMPT_ANSWERED the caller frees the reply. */
AttemptResult chat_read_body(const char *body, Reply *reply, Error *error);
