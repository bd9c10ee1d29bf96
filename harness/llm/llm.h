/* Asks a language model for one reply. What may pass (a busy server, a cut stream) is retried here, so an error from
 * llm_ask is one that asking again will not mend. Keys come from the environment, and reach no message. */
#pragma once

#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *spec;       /* PROVIDER:NAME */
    const char *base_url;   /* NULL for the provider's own */
    int max_tokens;         /* 0 to send none */
    double temperature;     /* NaN to send none */
    double timeout_seconds; /* of silence from a server; of the whole run of a command */
} ModelOptions;

typedef enum { FINISH_COMPLETE, FINISH_TRUNCATED, FINISH_REFUSED } Finish;

/* All zero if the provider did not say. */
typedef struct {
    int64_t input, output;
    int64_t cached, reasoning; /* the parts of `input` and of `output` */
} Tokens;

typedef struct {
    char *text;
    char *thoughts; /* those that came apart from the text */
    Finish finish;
    Tokens tokens;
    double seconds;
} Reply;

/* How the caller follows a call that takes minutes. */
typedef struct {
    /* Called at least once a second. False abandons the call. */
    bool (*keep_waiting)(void *context, size_t bytes_received);
    void (*on_retry)(void *context, const char *cause, double delay_seconds);
    void *context;
} CallWatch;

typedef enum { CALL_ANSWERED, CALL_ABANDONED, CALL_FAILED } CallResult;

typedef struct Model Model;

/* Makes no call. The options' strings must outlive the model. */
Model *llm_open(const ModelOptions *options, Error *error);
void llm_close(Model *model);

/* Whether its tokens may cost money. */
bool llm_is_metered(const Model *model);

/* If it is answered, the caller frees the reply with llm_free_reply. */
CallResult llm_ask(Model *model, const char *prompt, const CallWatch *watch, Reply *reply, Error *error);
void llm_free_reply(Reply *reply);

const char *llm_finish_name(Finish finish);

/* The environment variables that hold keys by index, then NULL. */
const char *llm_key_variable(size_t index);
