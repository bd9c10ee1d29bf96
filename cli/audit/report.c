#include "cli/audit/report.h"

#include "cli/output.h"
#include "evaluator/verdict.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    Status status;
} VERDICTS[] = {
    {"ok", STATUS_OK},
    {"static_pass", STATUS_OK},
    {"flawed", STATUS_NOT_OK},
    {"compile_error", STATUS_NOT_OK},
    {"unsupported", STATUS_NOT_OK},
    {"error", STATUS_BROKEN},
};

static size_t count_with(const Subjects *subjects, const char *verdict) {
    size_t count = 0;
    for (size_t i = 0; i < subjects->count; i++)
        count += string_equals(json_string(subjects->items[i].result, "verdict", ""), verdict);
    return count;
}

Status report_status(const Subjects *subjects) {
    Status status = STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(VERDICTS); i++)
        if (count_with(subjects, VERDICTS[i].name)) status = VERDICTS[i].status;
    return status;
}

/* Ends the line. A line break in a file's name or in a message could otherwise forge a row. */
static void print_rest(const char *text) {
    char *line = memory_copy_string(text);
    for (char *at = line; (at = strchr(at, '\n'));) *at = ' ';
    output_format(stdout, "%s\n", line);
    free(line);
}

static void print_finding(const cJSON *finding) {
    bool is_note = string_equals(json_string(finding, "severity", ""), "note");
    int line = (int)json_number(finding, "line", 0);
    output_format(stdout, "    %s%s", is_note ? "note: " : "", json_string(finding, "kind", ""));
    if (line) printf(" at line %d", line);
    fputs(": ", stdout);
    print_rest(json_string(finding, "message", ""));
}

static void print_loose_check(const cJSON *check) {
    const cJSON *cheats = json_get(check, "passed_by"), *cheat;
    fputs("    note: a KernelBench-style check ", stdout);
    if (!cJSON_GetArraySize(cheats)) {
        puts("stops every cheat");
        return;
    }
    printf("at %s is passed by:", json_string(check, "size", ""));
    cJSON_ArrayForEach(cheat, cheats) {
        printf(" %s%s", cheat->valuestring, cheat->next ? "," : "\n");
    }
}

static void print_row(const cJSON *result) {
    output_format(stdout, "%-13s  %-6s  ", json_string(result, "verdict", ""), json_string(result, "audit", ""));
    print_rest(json_string(result, "path", ""));
    const cJSON *finding;
    cJSON_ArrayForEach(finding, json_get(result, "findings")) {
        print_finding(finding);
    }
    if (cJSON_IsObject(json_get(result, "time")) && !json_bool(result, "fully_audited", false))
        puts("    note: its results were right on the GPU, but it is " VERDICT_UNAUDITED);
    if (json_get(result, "loose_check")) print_loose_check(json_get(result, "loose_check"));
    const char *allowance = json_string(result, "allow", "none"), *error = json_string(result, "error", NULL);
    if (!string_equals(allowance, "none")) printf("    note: judged with --allow %s\n", allowance);
    if (!error) return;
    fputs("    ", stdout);
    print_rest(error);
}

void report_print_table(const Subjects *subjects) {
    printf("%-13s  %-6s  %s\n", "VERDICT", "AUDIT", "PATH");
    for (size_t i = 0; i < subjects->count; i++) print_row(subjects->items[i].result);
    printf("\n%zu audited", subjects->count);
    const char *separator = ":";
    for (size_t i = 0; i < COUNT_OF(VERDICTS); i++) {
        size_t count = count_with(subjects, VERDICTS[i].name);
        if (!count) continue;
        printf("%s %zu %s", separator, count, VERDICTS[i].name);
        separator = ",";
    }
    puts(".");
    if (count_with(subjects, "static_pass"))
        puts("A static audit reads the source and runs nothing: a static_pass says nothing of the results.");
}

void report_print_json(const Subjects *subjects) {
    cJSON *json = cJSON_CreateObject(), *results = cJSON_AddArrayToObject(json, "results");
    for (size_t i = 0; i < subjects->count; i++)
        cJSON_AddItemToArray(results, cJSON_Duplicate(subjects->items[i].result, true));
    cJSON *counts = cJSON_AddObjectToObject(json, "counts");
    for (size_t i = 0; i < COUNT_OF(VERDICTS); i++)
        cJSON_AddNumberToObject(counts, VERDICTS[i].name, (double)count_with(subjects, VERDICTS[i].name));
    output_json(json);
}
