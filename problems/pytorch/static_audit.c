#include "problems/pytorch/static_audit.h"

#include "problems/pytorch/python.h"

#include <string.h>

/* Starting Python costs more than auditing a file. */
enum { BATCH = 32 };

static const ProcessOptions LIMITS = {.seconds = 60, .memory_bytes = (size_t)2 << 30, .output_bytes = 64 << 20};

static bool exited_well(const Process *process) { return process->state == PROCESS_EXITED && process->code == 0; }

static Process *run_batch(const cJSON *first, int count, Error *error) {
    cJSON *batch = cJSON_CreateArray();
    for (; first && count-- > 0; first = first->next) cJSON_AddItemToArray(batch, cJSON_Duplicate(first, false));
    Process *process = python_run("audit", batch, LIMITS, error);
    cJSON_Delete(batch);
    return process;
}

/* Tells a Python that does not work from a source that ends it. */
static bool check_python(Error *error) {
    Process *process = run_batch(NULL, 0, error);
    bool works = process && exited_well(process);
    if (process && !works) python_explain(process, error);
    process_free(process);
    return works ||
           error_wrap(error, "the static audit needs Python 3.9 or later; install it, or set " PYTHON_VARIABLE);
}

static int read_reports(const Text *output, int limit, cJSON *reports) {
    int count = 0;
    const char *line = text_string(output);
    for (const char *end; count < limit && (end = strchr(line, '\n')); line = end + 1) {
        cJSON *report = cJSON_ParseWithLength(line, (size_t)(end - line));
        if (json_string(report, "verdict", NULL))
            count += cJSON_AddItemToArray(reports, report);
        else
            cJSON_Delete(report);
    }
    return count;
}

static cJSON *give_up(const Process *process) {
    Error cause;
    python_explain(process, &cause);
    cJSON *report = cJSON_CreateObject(), *finding = cJSON_CreateObject();
    cJSON_AddStringToObject(report, "verdict", "unsupported");
    cJSON_AddItemToArray(cJSON_AddArrayToObject(report, "findings"), finding);
    cJSON_AddArrayToObject(report, "launched");
    cJSON_AddStringToObject(finding, "kind", "cannot_follow");
    cJSON_AddStringToObject(finding, "severity", "unsupported");
    cJSON_AddNumberToObject(finding, "line", 0);
    cJSON_AddStringToObject(finding, "message", cause.message);
    return report;
}

/* A source is blamed only if it came first in its batch, and so had the limits to itself. */
static bool audit_from(const cJSON *first, int left, cJSON *reports, Error *error) {
    int count = left < BATCH ? left : BATCH;
    Process *process = run_batch(first, count, error);
    bool works = (process && read_reports(&process->output, count, reports)) ||
                 (check_python(error) && process && cJSON_AddItemToArray(reports, give_up(process)));
    process_free(process);
    return works;
}

cJSON *static_audit(const cJSON *sources, Error *error) {
    cJSON *reports = cJSON_CreateArray();
    for (int done, total = cJSON_GetArraySize(sources); (done = cJSON_GetArraySize(reports)) < total;) {
        if (audit_from(cJSON_GetArrayItem(sources, done), total - done, reports, error)) continue;
        cJSON_Delete(reports);
        return NULL;
    }
    return reports;
}
