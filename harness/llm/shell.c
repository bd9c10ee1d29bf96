/* cmd:COMMAND runs in the shell with the prompt on stdin, and its stdout is the reply. */
#include "common/file.h"
#include "common/memory.h"
#include "common/process.h"
#include "harness/llm/provider.h"

#include <string.h>

enum { MAX_REPLY_BYTES = 16 << 20 };

static const char *last_line(const Text *log, int *length) {
    const char *start = text_string(log), *end = start + log->length;
    while (end > start && end[-1] == '\n') end--;
    const char *line = end;
    while (line > start && line[-1] != '\n' && end - line < 300) line--;
    *length = (int)(end - line);
    return line;
}

static void explain_failure(const Model *model, const Process *process, Error *error) {
    int length;
    const char *line = last_line(&process->log, &length);
    if (process->state == PROCESS_OVER_TIME)
        error_write(error, "ran for over %g s; raise --model-timeout", model->options.timeout_seconds);
    else if (process->state == PROCESS_OVER_OUTPUT)
        error_write(error, "printed over %d MiB; it should print one reply", MAX_REPLY_BYTES >> 20);
    else
        error_write(error, "ended with %s %d%s%.*s; check that it reads a prompt on stdin and prints a reply",
                    process->state == PROCESS_EXITED ? "status" : "signal", process->code, length ? ": " : "", length,
                    line);
    error_prepend(error, "`%.200s`", model->name);
}

static AttemptResult conclude(const Model *model, const Process *process, Reply *reply, Error *error) {
    if (process->state == PROCESS_RUNNING) return ATTEMPT_ABANDONED;
    if (process->state != PROCESS_EXITED || process->code != 0) {
        explain_failure(model, process, error);
        return ATTEMPT_UNREACHABLE;
    }
    char *text = file_clean_text(text_string(&process->output), process->output.length);
    *reply = (Reply){.text = text ? text : memory_copy_string("(binary data)"), .thoughts = memory_copy_string("")};
    return ATTEMPT_ANSWERED;
}

AttemptResult shell_attempt(Model *model, Attempt *attempt, Error *error) {
    ProcessOptions options = {
        .arguments = (const char *const[]){"/bin/sh", "-c", model->name, NULL},
        .input = attempt->prompt,
        .seconds = model->options.timeout_seconds,
        .output_bytes = MAX_REPLY_BYTES,
    };
    Process *process = process_start(&options, error);
    if (!process) return ATTEMPT_UNREACHABLE;
    const CallWatch *watch = attempt->watch;
    while (process->state == PROCESS_RUNNING && watch->keep_waiting(watch->context, process->output.length))
        process_poll(&process, 1);
    AttemptResult result = conclude(model, process, &attempt->reply, error);
    process_free(process);
    return result;
}
