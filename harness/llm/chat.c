#include "harness/llm/chat.h"

#include "common/json.h"
#include "common/memory.h"
#include "harness/llm/http.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Text text, thoughts;
    Tokens tokens;
    Finish finish;
    bool has_choice, finished;
} Draft;

/* Gemini wraps its error in an array. */
static const cJSON *error_member(const cJSON *json) {
    const cJSON *member = json_get(cJSON_IsArray(json) ? json->child : json, "error");
    return cJSON_IsNull(member) ? NULL : member;
}

static const char *error_text(const cJSON *member, const char *fallback) {
    return cJSON_IsString(member) ? member->valuestring : json_string(member, "message", fallback);
}

static bool is_spent_quota(const cJSON *member) {
    return string_equals(json_string(member, "type", ""), "insufficient_quota") ||
           string_equals(json_string(member, "code", ""), "insufficient_quota");
}

static int64_t token_count(const cJSON *object, const char *key) {
    return (int64_t)fmin(fmax(json_number(object, key, 0), 0), 1e12);
}

static Tokens read_usage(const cJSON *usage) {
    Tokens tokens = {
        .input = token_count(usage, "prompt_tokens"),
        .output = token_count(usage, "completion_tokens"),
        .cached = token_count(json_get(usage, "prompt_tokens_details"), "cached_tokens"),
        .reasoning = token_count(json_get(usage, "completion_tokens_details"), "reasoning_tokens"),
    };
    /* Gemini counts thoughts apart from the answer, so they show only in the total. */
    int64_t produced = token_count(usage, "total_tokens") - tokens.input;
    if (produced > tokens.output) tokens.output = produced;
    return tokens;
}

static void read_choice(const cJSON *choice, Draft *draft) {
    const cJSON *whole = json_get(choice, "message");
    const cJSON *message = cJSON_IsObject(whole) ? whole : json_get(choice, "delta");
    text_append(&draft->text, json_string(message, "content", ""));
    text_append(&draft->thoughts, json_string(message, "reasoning_content", json_string(message, "reasoning", "")));
    const char *reason = json_string(choice, "finish_reason", ""), *refusal = json_string(message, "refusal", "");
    text_append(&draft->text, refusal);
    if (string_equals(reason, "length")) draft->finish = FINISH_TRUNCATED;
    if (string_equals(reason, "content_filter") || *refusal) draft->finish = FINISH_REFUSED;
    draft->has_choice = true;
    draft->finished = draft->finished || *reason || message == whole;
}

static AttemptResult read_chunk(const char *start, size_t length, Draft *draft, Error *error) {
    cJSON *chunk = cJSON_ParseWithLength(start, length);
    const cJSON *failure = error_member(chunk), *usage = json_get(chunk, "usage");
    const cJSON *choice = cJSON_GetArrayItem(json_get(chunk, "choices"), 0);
    AttemptResult result = chunk && !failure ? ATTEMPT_ANSWERED : ATTEMPT_TRANSIENT;
    if (!chunk) error_write(error, "the reply holds broken JSON; check the server");
    if (failure) error_write(error, "the server reported: %.400s", error_text(failure, "an error"));
    if (is_spent_quota(failure)) result = ATTEMPT_PERMANENT;
    if (choice) read_choice(choice, draft);
    if (cJSON_IsObject(usage)) draft->tokens = read_usage(usage);
    cJSON_Delete(chunk);
    return result;
}

/* Each event is one `data:` line here; comments and other fields are passed over (HTML Standard, 9.2.6). */
static AttemptResult read_events(const char *line, Draft *draft, Error *error) {
    for (; *line; line += strcspn(line, "\r\n"), line += strspn(line, "\r\n")) {
        if (!string_starts_with(line, "data:")) continue;
        const char *data = line + strlen("data:");
        data += strspn(data, " ");
        if (string_starts_with(data, "[DONE]")) {
            draft->finished = true;
            break;
        }
        size_t length = strcspn(data, "\r\n");
        AttemptResult result = length ? read_chunk(data, length, draft, error) : ATTEMPT_ANSWERED;
        if (result != ATTEMPT_ANSWERED) return result;
    }
    return ATTEMPT_ANSWERED;
}

static AttemptResult read_draft(const char *body, Draft *draft, Error *error) {
    body += strspn(body, " \t\r\n");
    AttemptResult result =
        *body == '{' ? read_chunk(body, strlen(body), draft, error) : read_events(body, draft, error);
    if (result != ATTEMPT_ANSWERED || (draft->has_choice && draft->finished)) return result;
    if (draft->has_choice)
        error_write(error, "the stream ended before the reply did; check the server");
    else
        error_write(error, "the answer is not a chat completion; check --base-url, which often ends in /v1");
    return ATTEMPT_TRANSIENT;
}

AttemptResult chat_read_body(const char *body, Reply *reply, Error *error) {
    Draft draft = {0};
    AttemptResult result = read_draft(body, &draft, error);
    *reply = (Reply){text_take(&draft.text), text_take(&draft.thoughts), draft.finish, draft.tokens, 0};
    if (result != ATTEMPT_ANSWERED) llm_free_reply(reply);
    return result;
}

static void write_mend(const Model *model, long status, bool spent, Text *text) {
    if (spent || status == 402)
        text_append(text, "add credit to the account, then --resume");
    else if (status == 401 || status == 403)
        text_printf(text, "check the key in %s", model->provider->key_variable);
    else if (status == 404 || status < 400)
        text_append(text, "check the model's name and --base-url, which often ends in /v1");
    else if (status == 429 || status >= 500)
        text_append(text, "try again later with --resume");
    else
        text_append(text, "check the model's name, its context size, --max-tokens and --temperature");
}

static AttemptResult read_failure(const Model *model, const HttpResponse *response, Error *error) {
    long status = response->status;
    cJSON *json = cJSON_Parse(text_string(&response->body));
    const cJSON *failure = error_member(json);
    const char *cause = error_text(failure, text_string(&response->body));
    bool spent = is_spent_quota(failure);
    Text mend = {0};
    write_mend(model, status, spent, &mend);
    error_write(error, "%s answered %ld (%.*s); %s", model->base_url, status,
                (int)fmin((double)strcspn(cause, "\r\n"), 500), cause, text_string(&mend));
    text_free(&mend);
    cJSON_Delete(json);
    bool transient = status == 408 || status == 409 || status == 429 || status >= 500;
    return transient && !spent ? ATTEMPT_TRANSIENT : ATTEMPT_PERMANENT;
}

/* Reasoning models refuse sampling parameters, so only those that the user set are sent. */
static char *write_body(const Model *model, const char *prompt) {
    cJSON *body = cJSON_CreateObject(), *message = cJSON_CreateObject();
    cJSON_AddStringToObject(body, "model", model->name);
    cJSON_AddStringToObject(message, "role", "user");
    cJSON_AddStringToObject(message, "content", prompt);
    cJSON_AddItemToArray(cJSON_AddArrayToObject(body, "messages"), message);
    cJSON_AddTrueToObject(body, "stream");
    cJSON_AddTrueToObject(cJSON_AddObjectToObject(body, "stream_options"), "include_usage");
    if (model->options.max_tokens)
        cJSON_AddNumberToObject(body, model->wants_completion_tokens ? "max_completion_tokens" : "max_tokens",
                                model->options.max_tokens);
    if (!isnan(model->options.temperature)) cJSON_AddNumberToObject(body, "temperature", model->options.temperature);
    char *text = json_print(body);
    cJSON_Delete(body);
    return text;
}

static AttemptResult post(const Model *model, const Attempt *attempt, HttpResponse *response, Error *error) {
    char *url = string_format("%s/chat/completions", model->base_url), *body = write_body(model, attempt->prompt);
    char *key_header = model->key ? string_format("Authorization: Bearer %s", model->key) : NULL;
    HttpRequest request = {url, body, key_header, "\ndata: [DONE]", model->options.timeout_seconds, attempt->watch};
    AttemptResult result = http_post(&request, response, error);
    free(key_header);
    free(body);
    free(url);
    return result;
}

static bool refuses_max_tokens(const Model *model, const HttpResponse *response) {
    return response->status == 400 && model->options.max_tokens && !model->wants_completion_tokens &&
           strstr(text_string(&response->body), "max_completion_tokens");
}

AttemptResult chat_attempt(Model *model, Attempt *attempt, Error *error) {
    HttpResponse response;
    AttemptResult result = post(model, attempt, &response, error);
    if (result == ATTEMPT_ANSWERED && refuses_max_tokens(model, &response)) {
        model->wants_completion_tokens = true;
        text_free(&response.body);
        result = post(model, attempt, &response, error);
    }
    if (result == ATTEMPT_ANSWERED)
        result = response.status == 200 ? chat_read_body(text_string(&response.body), &attempt->reply, error)
                                        : read_failure(model, &response, error);
    attempt->retry_after = response.retry_after;
    text_free(&response.body);
    return result;
}
