/* What a provider must supply: one row of the table in llm.c, and one function that makes one attempt. */
#pragma once

#include "harness/llm/llm.h"

typedef enum {
    ATTEMPT_ANSWERED,
    ATTEMPT_ABANDONED,
    ATTEMPT_TRANSIENT,
    ATTEMPT_UNREACHABLE, /* transient if the model has ever answered, and otherwise a mistake in the call */
    ATTEMPT_PERMANENT,
} AttemptResult;

typedef struct {
    const char *prompt;
    const CallWatch *watch;
    Reply reply;        /* only if it was answered */
    double retry_after; /* seconds, if the server named a delay; NaN otherwise */
} Attempt;

typedef AttemptResult AttemptFunction(Model *model, Attempt *attempt, Error *error);

typedef struct {
    const char *name;
    AttemptFunction *attempt;
    const char *base_url, *url_variable, *key_variable; /* NULL if it is not a server */
} Provider;

struct Model {
    const Provider *provider;
    ModelOptions options;
    const char *name; /* what follows the colon */
    char *base_url;   /* with no slash at the end */
    char *key;        /* NULL if there is none */
    bool has_answered;
    bool wants_completion_tokens; /* it refused `max_tokens`, as OpenAI's reasoning models do */
};

AttemptFunction chat_attempt, shell_attempt;
