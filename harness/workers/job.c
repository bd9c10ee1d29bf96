#include "harness/workers/job.h"

#include "evaluator/gpu/choose.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

char *job_encode(const Request *request) {
    char *sizes = sizes_format(request->problem, &request->sizes);
    char *seed = string_format("%" PRIu64, request->seed); /* a JSON number holds only 53 bits */
    cJSON *job = cJSON_CreateObject();
    cJSON_AddStringToObject(job, "version", WHET_VERSION);
    cJSON_AddStringToObject(job, "problem", request->problem->json);
    cJSON_AddStringToObject(job, "source", request->source);
    cJSON_AddStringToObject(job, "gpu", request->target->hardware.name);
    cJSON_AddStringToObject(job, "device", request->target->measured ? "gpu" : "emulator");
    cJSON_AddStringToObject(job, "size", sizes);
    cJSON_AddStringToObject(job, "tier", request->quick ? "quick" : "full");
    cJSON_AddStringToObject(job, "seed", seed);
    cJSON_AddNumberToObject(job, "threads", request->threads);
    char *text = json_print(job);
    cJSON_Delete(job);
    free(seed);
    free(sizes);
    return text;
}

static void send_line(int channel, cJSON *line) {
    char *text = json_print(line);
    dprintf(channel, "%s\n", text);
    free(text);
    cJSON_Delete(line);
}

static void send_stage(void *channel, const char *stage, bool on_gpu, const Verdict *verdict) {
    cJSON *line = cJSON_CreateObject();
    cJSON_AddStringToObject(line, "stage", stage);
    cJSON_AddBoolToObject(line, "on_gpu", on_gpu);
    cJSON_AddItemToObject(line, "verdict", verdict_to_json(verdict));
    send_line(*(int *)channel, line);
}

static cJSON *read_job(Error *error) {
    Text text = {0};
    char chunk[65536];
    for (ssize_t count; (count = read(STDIN_FILENO, chunk, sizeof chunk)) > 0;)
        text_append_bytes(&text, chunk, (size_t)count);
    cJSON *job = json_parse(text_string(&text), error);
    text_free(&text);
    return job;
}

static bool choose_target(const cJSON *job, Target *target, Error *error) {
    const char *device = json_string(job, "device", "emulator");
    /* A real GPU goes by the driver's name for it, which need not be that of a built-in profile. */
    return gpu_choose_target(string_equals(device, "gpu") ? NULL : json_string(job, "gpu", NULL), device, target,
                             error);
}

static bool run_job(const cJSON *job, int channel, Verdict *verdict, Error *error) {
    Target target;
    if (!choose_target(job, &target, error)) return false;
    Problem *problem = problem_parse(json_string(job, "problem", ""), error);
    if (!problem) return false;
    Request request = {
        .problem = problem,
        .source = json_string(job, "source", ""),
        .target = &target,
        .sizes = sizes_timed(problem),
        .quick = string_equals(json_string(job, "tier", ""), "quick"),
        .seed = strtoull(json_string(job, "seed", "0"), NULL, 10),
        .threads = (int)json_number(job, "threads", 1),
        .on_stage = send_stage,
        .context = &channel,
    };
    const char *sizes = json_string(job, "size", "");
    bool judged = (!*sizes || sizes_parse(problem, sizes, &request.sizes, error)) && evaluate(&request, verdict, error);
    problem_free(problem);
    return judged;
}

int job_serve(void) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_NAME, "whet-worker");
    /* Whatever a library prints must not be taken for a line of the protocol. */
    int channel = dup(STDOUT_FILENO);
    if (channel < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) return EXIT_FAILURE;

    Error error;
    Verdict verdict = {0};
    cJSON *job = read_job(&error), *line = cJSON_CreateObject();
    if (job && run_job(job, channel, &verdict, &error))
        cJSON_AddItemToObject(line, "verdict", verdict_to_json(&verdict));
    else
        cJSON_AddStringToObject(line, "error", error.message);
    send_line(channel, line);
    cJSON_Delete(job);
    close(channel);
    return EXIT_SUCCESS;
}
