#include "cli/command.h"
#include "cli/output.h"
#include "problems/operators.h"
#include "problems/suite.h"

#include <stdlib.h>

static cJSON *describe_problem(const Problem *problem) {
    Sizes timed = sizes_timed(problem);
    char *sizes = sizes_format(problem, &timed), *signature = problem_signature(problem);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", problem->name);
    cJSON_AddNumberToObject(json, "level", problem->level);
    cJSON_AddStringToObject(json, "description", problem->description);
    cJSON_AddStringToObject(json, "size", sizes);
    cJSON_AddStringToObject(json, "signature", signature);
    free(signature);
    free(sizes);
    return json;
}

static bool list_problems(cJSON *list, Error *error) {
    for (size_t i = 0; suite_name(i); i++) {
        Problem *problem = problem_load(suite_name(i), error);
        if (!problem) return false;
        cJSON_AddItemToArray(list, describe_problem(problem));
        problem_free(problem);
    }
    return true;
}

static void print_problems(const cJSON *list) {
    printf("%-12s %-6s %-22s %s\n", "name", "level", "timed size", "meaning");
    const cJSON *item;
    cJSON_ArrayForEach(item, list) {
        printf("%-12s %-6.0f %-22s %s\n", json_string(item, "name", ""), json_number(item, "level", 0),
               json_string(item, "size", ""), json_string(item, "description", ""));
    }
}

static void print_operators(bool as_json) {
    if (!as_json) {
        for (size_t i = 0; operator_name(i); i++) puts(operator_name(i));
        return;
    }
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; operator_name(i); i++) cJSON_AddItemToArray(list, cJSON_CreateString(operator_name(i)));
    output_json(list);
}

static Status run_problems(const Arguments *arguments, Error *error) {
    bool as_json = arguments_has(arguments, "--json");
    if (arguments_has(arguments, "--operators")) {
        print_operators(as_json);
        return STATUS_OK;
    }
    cJSON *list = cJSON_CreateArray();
    bool listed = list_problems(list, error);
    if (listed && as_json) output_json(cJSON_Duplicate(list, true));
    if (listed && !as_json) print_problems(list);
    cJSON_Delete(list);
    return listed ? STATUS_OK : STATUS_ERROR;
}

static const Flag FLAGS[] = {
    {"--operators", FLAG_SWITCH, NULL, "list the ATen operators that a problem may use instead"},
    {0},
};

const Command PROBLEMS_COMMAND = {{"problems", "List the built-in problems.", "", 0, 0, {FLAGS}}, run_problems};
