#include "harness/llm/llm.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/random.h"
#include "common/text.h"
#include "harness/llm/http.h"
#include "harness/llm/provider.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

static const Provider PROVIDERS[] = {
    {"openai", chat_attempt, "https://api.openai.com/v1", "OPENAI_BASE_URL", "OPENAI_API_KEY"},
    {"anthropic", chat_attempt, "https://api.anthropic.com/v1", NULL, "ANTHROPIC_API_KEY"},
    {"gemini", chat_attempt, "https://generativelanguage.googleapis.com/v1beta/openai", NULL, "GEMINI_API_KEY"},
    {"cmd", shell_attempt, NULL, NULL, NULL},
};

/* Someone who has just typed the command wants the error in seconds. A run that is under way should outlast an outage
 * of some minutes. */
enum { FIRST_RETRIES = 4, LATER_RETRIES = 12, MAX_BACKOFF_SECONDS = 60, MAX_RETRY_AFTER_SECONDS = 3600 };

static const char *variable(const char *name) {
    const char *value = name ? getenv(name) : NULL;
    return value && *value ? value : NULL;
}

static char *copy_without_trailing(const char *string, const char *characters) {
    size_t length = strlen(string);
    while (length && strchr(characters, string[length - 1])) length--;
    return string_format("%.*s", (int)length, string);
}

static bool find_provider(Model *model, Error *error) {
    const char *spec = model->options.spec;
    for (size_t i = 0; i < COUNT_OF(PROVIDERS); i++) {
        size_t length = strlen(PROVIDERS[i].name);
        if (!string_starts_with(spec, PROVIDERS[i].name) || spec[length] != ':' || !spec[length + 1]) continue;
        model->provider = &PROVIDERS[i];
        model->name = spec + length + 1;
        return true;
    }
    Text forms = {0};
    for (size_t i = 0; i < COUNT_OF(PROVIDERS); i++)
        text_printf(&forms, ", %s:%s", PROVIDERS[i].name, PROVIDERS[i].base_url ? "NAME" : "COMMAND");
    error_write(error, "unknown model '%s'; write one of tuner%s", spec, text_string(&forms));
    text_free(&forms);
    return false;
}

static bool find_server(Model *model, Error *error) {
    const Provider *provider = model->provider;
    const char *custom = model->options.base_url ? model->options.base_url : variable(provider->url_variable);
    if (!provider->base_url)
        return !custom || error_set(error, "a %s: model has no server; leave out --base-url", provider->name);
    const char *key = variable(provider->key_variable);
    if (!key && !custom)
        return error_set(error, "%s is not set; export it, or give --base-url for a server that needs no key",
                         provider->key_variable);
    model->base_url = copy_without_trailing(custom ? custom : provider->base_url, "/");
    model->key = key ? copy_without_trailing(key, " \r\n") : NULL;
    return http_check_url(model->base_url, error);
}

Model *llm_open(const ModelOptions *options, Error *error) {
    Model *model = memory_new(1, sizeof *model);
    model->options = *options;
    if (find_provider(model, error) && find_server(model, error)) return model;
    llm_close(model);
    return NULL;
}

void llm_close(Model *model) {
    if (!model) return;
    free(model->base_url);
    free(model->key);
    free(model);
}

bool llm_is_metered(const Model *model) { return model->provider->base_url != NULL; }

/* Servers quote a key that they refuse. A placeholder such as "x" is no secret, and would match ordinary words. */
static void hide_key(const char *key, char *message) {
    size_t length = key ? strlen(key) : 0;
    if (length < 8) return;
    for (char *at = message; (at = strstr(at, key)); at += length) memset(at, '*', length);
}

static int retries_allowed(const Model *model, AttemptResult result) {
    if (result == ATTEMPT_PERMANENT) return 0;
    if (model->has_answered) return LATER_RETRIES;
    return result == ATTEMPT_TRANSIENT ? FIRST_RETRIES : 0;
}

static double retry_delay(const Attempt *attempt, int retries) {
    if (attempt->retry_after >= 0) return fmin(attempt->retry_after, MAX_RETRY_AFTER_SECONDS);
    Random jitter = {(uint64_t)(clock_seconds() * 1e9)};
    return fmin(ldexp(0.5, retries), MAX_BACKOFF_SECONDS) * (0.5 + 0.5 * random_unit(&jitter));
}

static bool wait_for(double seconds, const CallWatch *watch) {
    double end = clock_seconds() + seconds;
    while (watch->keep_waiting(watch->context, 0)) {
        if (clock_seconds() >= end) return true;
        poll(NULL, 0, 20);
    }
    return false;
}

CallResult llm_ask(Model *model, const char *prompt, const CallWatch *watch, Reply *reply, Error *error) {
    for (int retries = 0;; retries++) {
        double start = clock_seconds();
        Attempt attempt = {.prompt = prompt, .watch = watch, .retry_after = NAN};
        AttemptResult result = model->provider->attempt(model, &attempt, error);
        if (result == ATTEMPT_ABANDONED) return CALL_ABANDONED;
        if (result == ATTEMPT_ANSWERED) {
            *reply = attempt.reply;
            reply->seconds = clock_seconds() - start;
            model->has_answered = true;
            return CALL_ANSWERED;
        }
        hide_key(model->key, error->message);
        if (retries >= retries_allowed(model, result)) {
            if (retries) error_prepend(error, "gave up after %d tries", retries + 1);
            return CALL_FAILED;
        }
        double delay = retry_delay(&attempt, retries);
        watch->on_retry(watch->context, error->message, delay);
        if (!wait_for(delay, watch)) return CALL_ABANDONED;
    }
}

void llm_free_reply(Reply *reply) {
    free(reply->text);
    free(reply->thoughts);
    *reply = (Reply){0};
}

const char *llm_finish_name(Finish finish) {
    static const char *const NAMES[] = {
        [FINISH_COMPLETE] = "complete", [FINISH_TRUNCATED] = "truncated", [FINISH_REFUSED] = "refused"};
    return NAMES[finish];
}

const char *llm_key_variable(size_t index) {
    for (size_t i = 0; i < COUNT_OF(PROVIDERS); i++)
        if (PROVIDERS[i].key_variable && index-- == 0) return PROVIDERS[i].key_variable;
    return NULL;
}
