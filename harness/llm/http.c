#include "harness/llm/http.h"

#include "common/clock.h"
#include "common/memory.h"

#include <curl/curl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A stream spends about 250 bytes on each token. */
enum { MAX_BODY_BYTES = 128 << 20, CONNECT_SECONDS = 20 };

typedef struct {
    const HttpRequest *request;
    HttpResponse *response;
    double last_heard;
    bool whole, abandoned, stalled;
} Transfer;

static bool ends_with_mark(const Text *body, const char *mark) {
    size_t end = body->length, length = strlen(mark);
    while (end && strchr("\r\n", body->data[end - 1])) end--;
    return end >= length && memcmp(body->data + end - length, mark, length) == 0;
}

static size_t on_body(const char *bytes, size_t size, size_t count, void *context) {
    Transfer *transfer = context;
    Text *body = &transfer->response->body;
    text_append_bytes(body, bytes, size * count);
    transfer->last_heard = clock_seconds();
    transfer->whole = ends_with_mark(body, transfer->request->end_mark);
    return transfer->whole || body->length > MAX_BODY_BYTES ? 0 : size * count;
}

static size_t on_header(const char *bytes, size_t size, size_t count, void *context) {
    static const char NAME[] = "retry-after-ms:";
    Transfer *transfer = context;
    char *line = string_format("%.*s", (int)(size * count), bytes);
    if (strncasecmp(line, NAME, strlen(NAME)) == 0)
        transfer->response->retry_after = strtod(line + strlen(NAME), NULL) / 1000;
    free(line);
    return size * count;
}

static int on_progress(void *context, curl_off_t expected, curl_off_t received, curl_off_t to_send, curl_off_t sent) {
    (void)expected, (void)to_send, (void)sent;
    Transfer *transfer = context;
    const CallWatch *watch = transfer->request->watch;
    transfer->abandoned = transfer->abandoned || !watch->keep_waiting(watch->context, (size_t)received);
    transfer->stalled = clock_seconds() - transfer->last_heard > transfer->request->silence_seconds;
    return transfer->abandoned || transfer->stalled;
}

static void configure(CURL *curl, Transfer *transfer) {
    curl_easy_setopt(curl, CURLOPT_URL, transfer->request->url);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, transfer->request->body);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "whet/" WHET_VERSION);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

static CURLcode perform(Transfer *transfer) {
    CURL *curl = curl_easy_init();
    if (!curl) return CURLE_FAILED_INIT;
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    headers = curl_slist_append(headers, "Expect:"); /* not every server answers 100-continue */
    if (transfer->request->key_header) headers = curl_slist_append(headers, transfer->request->key_header);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    configure(curl, transfer);
    CURLcode code = curl_easy_perform(curl);

    HttpResponse *response = transfer->response;
    curl_off_t retry_after = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response->status);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after);
    if (isnan(response->retry_after) && retry_after > 0) response->retry_after = (double)retry_after;
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    return code;
}

static bool never_connected(CURLcode code) {
    return code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_COULDNT_RESOLVE_PROXY || code == CURLE_COULDNT_CONNECT ||
           code == CURLE_OPERATION_TIMEDOUT || code == CURLE_SSL_CONNECT_ERROR ||
           code == CURLE_PEER_FAILED_VERIFICATION;
}

AttemptResult http_post(const HttpRequest *request, HttpResponse *response, Error *error) {
    *response = (HttpResponse){.retry_after = NAN};
    Transfer transfer = {.request = request, .response = response, .last_heard = clock_seconds()};
    CURLcode code = perform(&transfer);
    if (code == CURLE_OK || transfer.whole) return ATTEMPT_ANSWERED;
    if (transfer.abandoned) return ATTEMPT_ABANDONED;
    if (never_connected(code)) {
        error_write(error, "cannot reach %s: %s; check that the server is up, and --base-url", request->url,
                    curl_easy_strerror(code));
        return ATTEMPT_UNREACHABLE;
    }
    if (transfer.stalled)
        error_write(error, "%s sent nothing for %g s; check the server, or raise --model-timeout", request->url,
                    request->silence_seconds);
    else if (response->body.length > MAX_BODY_BYTES)
        error_write(error, "%s sent over %d MiB in one reply; set --max-tokens", request->url, MAX_BODY_BYTES >> 20);
    else
        error_write(error, "the reply from %s broke off: %s; check the server", request->url, curl_easy_strerror(code));
    return ATTEMPT_TRANSIENT;
}

bool http_check_url(const char *url, Error *error) {
    const char *host = strstr(url, "://");
    host = host ? host + 3 : url;
    if (memchr(host, '@', strcspn(host, "/")))
        return error_set(error, "the base URL holds a user name or password; put the key in the environment instead");
    CURLU *parsed = curl_url();
    bool valid = (string_starts_with(url, "http://") || string_starts_with(url, "https://")) &&
                 curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK;
    curl_url_cleanup(parsed);
    return valid || error_set(error, "'%s' is not a base URL; write it like http://localhost:8080/v1", url);
}
