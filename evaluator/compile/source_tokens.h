/* C++ source as tokens, far enough to find where a declaration starts and ends. Comments and preprocessor lines are
 * skipped, and each punctuation character is a token by itself. */
#pragma once

#include "common/memory.h"

#include <stdbool.h>

typedef struct {
    const char *start;
    size_t length;
    int line; /* as the compiler counts, after any #line */
} SourceToken;

typedef LIST(SourceToken) SourceTokens;

/* The last token is empty, and at the end of the source. The caller frees `items`. */
SourceTokens source_tokens(const char *source);

/* Whether the token is one of the space-separated `words`. */
bool source_token_among(const SourceToken *token, const char *words);
bool source_token_is_name(const SourceToken *token);
