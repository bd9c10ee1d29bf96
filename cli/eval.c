#include "cli/command.h"
#include "cli/output.h"
#include "cli/speedup.h"
#include "common/file.h"

#include <math.h>
#include <stdlib.h>

static void describe_speedup(const Speedup *speedup, const Verdict *verdict, Text *text) {
    double ratio = speedup_of(speedup, verdict->time_source, verdict->time_us);
    if (isfinite(ratio)) {
        text_printf(text, "speedup: %.2f x over ", ratio);
        speedup_describe_baseline(&speedup->baseline, text);
        text_append(text, "\n");
    }
    if (*speedup->note) text_printf(text, "%s%s\n", isfinite(ratio) ? "  " : "speedup: not known. ", speedup->note);
}

static void print_verdict(const Request *request, const Verdict *verdict, const Speedup *speedup, bool as_json) {
    if (as_json) {
        cJSON *json = verdict_to_json(verdict);
        cJSON_AddNumberToObject(json, "seed", (double)request->seed);
        speedup_to_json(speedup, verdict->time_source, verdict->time_us, json);
        output_json(json);
        return;
    }
    Text text = {0};
    verdict_describe(verdict, request->source, &text);
    if (verdict->counters_note[0]) text_printf(&text, "no counters from the GPU: %s\n", verdict->counters_note);
    describe_speedup(speedup, verdict, &text);
    if (verdict->checks[0]) text_printf(&text, "checks (%s): %s\n", verdict->quick ? "quick" : "full", verdict->checks);
    if (verdict->outcome == OUTCOME_FLAWED)
        text_printf(&text, "to repeat with the same inputs: --seed %llu\n", (unsigned long long)request->seed);
    output_text(stdout, text_string(&text));
    text_free(&text);
}

static Status eval_source(const Arguments *arguments, const Task *task, const char *source, Error *error) {
    Request request = task_request(arguments, task, source);
    request.quick = arguments_has(arguments, "--quick");
    request.threads = (int)arguments_number(arguments, "--threads", request.threads);
    Speedup speedup;
    if (!speedup_open(arguments, task, request.quick ? "cached" : "time", &speedup, error)) return STATUS_ERROR;
    WorkerLimits limits = task_worker_limits(arguments);
    Verdict verdict;
    Text log = {0};
    bool judged = worker_evaluate(&request, &limits, &verdict, &log, error);
    output_text(stderr, text_string(&log));
    text_free(&log);
    if (!judged) return STATUS_ERROR;
    if (verdict.outcome == OUTCOME_OK) speedup_find(&speedup, BASELINES_FALLBACK);
    print_verdict(&request, &verdict, &speedup, arguments_has(arguments, "--json"));
    return verdict.outcome == OUTCOME_OK ? STATUS_OK : STATUS_NOT_OK;
}

static Status run_eval(const Arguments *arguments, Error *error) {
    Task task;
    if (!task_load(arguments, &task, error)) return STATUS_ERROR;
    char *source = file_read_text(arguments->operands.items[1], EVALUATE_MAX_SOURCE_BYTES, error);
    Status status = source ? eval_source(arguments, &task, source, error) : STATUS_ERROR;
    free(source);
    problem_free(task.problem);
    return status;
}

static const Flag FLAGS[] = {
    {"--quick", FLAG_SWITCH, NULL, "only the checks that every candidate of a search gets"},
    {"--threads", FLAG_COUNT, "N", "threads for the emulator (default: the cores available)"},
    {0},
};

const Command EVAL_COMMAND = {
    {"eval",
     "Judge one candidate.",
     "PROBLEM FILE.cu",
     2,
     2,
     {FLAGS, SPEEDUP_FLAGS, BASELINE_FLAGS, TASK_FLAGS, WORKER_FLAGS}},
    run_eval,
};
