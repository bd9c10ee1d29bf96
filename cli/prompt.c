#include "cli/command.h"
#include "cli/output.h"
#include "cli/task.h"

#include <stdlib.h>

static Status run_prompt(const Arguments *arguments, Error *error) {
    Task task;
    if (!task_load(arguments, &task, error)) return STATUS_ERROR;
    Prompter *prompter = task_open_prompter(arguments, &task, error);
    Status status = prompter ? STATUS_OK : STATUS_ERROR;
    if (prompter) {
        char *prompt = prompt_write(prompter, NULL, 0, NULL);
        output_named_document("prompt", prompt, arguments_has(arguments, "--json"));
        free(prompt);
    }
    prompt_close(prompter);
    problem_free(task.problem);
    return status;
}

const Command PROMPT_COMMAND = {
    {"prompt", "Print the first prompt that a model gets.", "PROBLEM", 1, 1, {PROMPT_FLAGS, TASK_FLAGS}},
    run_prompt,
};
