#include "problems/reference.h"
#include "cli/command.h"
#include "cli/output.h"
#include "problems/suite.h"

#include <stdlib.h>

static char *choose_source(const Problem *problem, bool starting, Error *error) {
    if (!starting) return reference_candidate(problem);
    const char *kernel = suite_starting_kernel(problem);
    if (kernel) return memory_copy_string(kernel);
    error_write(error, "%s has no starting kernel; leave out --starting to get its reference", problem->name);
    return NULL;
}

static Status run_reference(const Arguments *arguments, Error *error) {
    Problem *problem = problem_load(arguments->operands.items[0], error);
    if (!problem) return STATUS_ERROR;
    char *source = choose_source(problem, arguments_has(arguments, "--starting"), error);
    Status status = source ? STATUS_OK : STATUS_ERROR;
    if (source) output_named_document("source", source, arguments_has(arguments, "--json"));
    free(source);
    problem_free(problem);
    return status;
}

static const Flag FLAGS[] = {
    {"--starting", FLAG_SWITCH, NULL, "print the tunable starting kernel that whet ships instead"},
    {0},
};

const Command REFERENCE_COMMAND = {
    {"reference", "Print a problem's generated reference, as a candidate.", "PROBLEM", 1, 1, {FLAGS}},
    run_reference,
};
