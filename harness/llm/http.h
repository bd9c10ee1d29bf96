/* One JSON POST, over libcurl. Redirects are not followed, so a key goes only where the user sent it. */
#pragma once

#include "common/text.h"
#include "harness/llm/provider.h"

typedef struct {
    const char *url, *body;
    const char *key_header; /* a whole header line, or NULL */
    const char *end_mark;   /* the response is whole once it ends with this, even if the connection stays open */
    double silence_seconds;
    const CallWatch *watch;
} HttpRequest;

typedef struct {
    long status;
    Text body;          /* the caller frees it, whatever the result */
    double retry_after; /* seconds, or NaN */
} HttpResponse;

/* ATTEMPT_ANSWERED if a whole response came, whatever its status. */
AttemptResult http_post(const HttpRequest *request, HttpResponse *response, Error *error);

/* Accepts only http and https, and no password: URLs appear in messages. */
bool http_check_url(const char *url, Error *error);
