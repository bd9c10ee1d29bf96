#include "cli/command.h"
#include "cli/output.h"
#include "cli/speedup.h"

#include <stdlib.h>

static void describe_row(const Baseline *baseline, Text *text) {
    text_printf(text, "  %-18s %-42s ", baseline->name, baseline->title);
    if (baseline->source == TIME_NONE) {
        text_printf(text, "no time: %s%s\n", baseline->reason, baseline->cached ? " (--fresh tries again)" : "");
        return;
    }
    text_printf(text, "%10.1f us %s", baseline->us, time_source_name(baseline->source));
    if (baseline->runs)
        text_printf(text, ", %.1f to %.1f in %d runs", baseline->low_us, baseline->high_us, baseline->runs);
    if (baseline->cached) text_append(text, ", cached");
    speedup_describe_doubts(baseline, text);
    text_append(text, "\n");
}

static void print_table(const Task *task, const char *sizes, const Baselines *baselines, const Baseline *chosen) {
    Text text = {0};
    text_printf(&text, "%s at %s for %s", task->problem->name, sizes, task->target.hardware.name);
    text_printf(&text, "%s%s\n", *baselines->pytorch ? ", PyTorch " : "", baselines->pytorch);
    for (size_t i = 0; i < baselines->count; i++) describe_row(&baselines->of[i], &text);
    if (chosen)
        text_printf(&text, "With --allow %s, speedups are over %s.\n", allowance_name(task->allowance), chosen->title);
    output_text(stdout, text_string(&text));
    text_free(&text);
}

static void print_json(const Task *task, const char *sizes, const Baselines *baselines, const Baseline *chosen) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "problem", task->problem->name);
    cJSON_AddStringToObject(json, "gpu", task->target.hardware.name);
    cJSON_AddStringToObject(json, "size", sizes);
    cJSON_AddStringToObject(json, "allow", allowance_name(task->allowance));
    cJSON_AddItemToObject(json, "pytorch",
                          *baselines->pytorch ? cJSON_CreateString(baselines->pytorch) : cJSON_CreateNull());
    cJSON_AddItemToObject(json, "baseline", chosen ? baseline_to_json(chosen) : cJSON_CreateNull());
    cJSON *all = cJSON_AddArrayToObject(json, "baselines");
    for (size_t i = 0; i < baselines->count; i++) cJSON_AddItemToArray(all, baseline_to_json(&baselines->of[i]));
    output_json(json);
}

static Status run_baselines(const Arguments *arguments, Error *error) {
    Task task;
    if (!task_load(arguments, &task, error)) return STATUS_ERROR;
    BaselineOptions options = speedup_options(arguments, &task);
    options.scope = BASELINES_ALL;
    options.run_module = arguments_has(arguments, "--run-module");
    if (arguments_has(arguments, "--fresh")) options.effort = BASELINES_FRESH;
    Baselines baselines;
    baselines_gather(&options, &baselines);
    const Baseline *chosen = baselines_choose(&baselines, task.allowance);
    char *sizes = sizes_format(task.problem, &task.sizes);
    (arguments_has(arguments, "--json") ? print_json : print_table)(&task, sizes, &baselines, chosen);
    free(sizes);
    problem_free(task.problem);
    return chosen ? STATUS_OK : STATUS_NOT_OK;
}

static const Flag FLAGS[] = {
    {"--fresh", FLAG_SWITCH, NULL, "time them again, whatever is cached"},
    {"--run-module", FLAG_SWITCH, NULL, "run a problem file's Python too, unconfined"},
    {0},
};

const Command BASELINES_COMMAND = {
    {"baselines",
     "Time PyTorch and the reference on a problem.",
     "PROBLEM",
     1,
     1,
     {FLAGS, BASELINE_FLAGS, TASK_FLAGS, WORKER_FLAGS}},
    run_baselines,
};
