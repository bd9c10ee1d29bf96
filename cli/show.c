#include "cli/command.h"
#include "cli/output.h"
#include "harness/archive/archive.h"

#include <inttypes.h>
#include <stdlib.h>

static bool choose_id(const Arguments *arguments, Archive *archive, int64_t *id, Error *error) {
    if (!arguments->operands.count) return archive_latest_best(archive, id, error);
    const char *word = arguments->operands.items[0];
    char *end;
    *id = strtoll(word + (*word == '#'), &end, 10);
    return (*id > 0 && !*end) ||
           error_set(error, "'%s' is not a candidate's id; give a number, or none for the latest run's best", word);
}

static void add_text(cJSON *json, const char *key, const char *text) {
    cJSON_AddItemToObject(json, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

static cJSON *candidate_to_json(const Candidate *candidate, const Exchange *exchange) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "id", (double)candidate->id);
    cJSON_AddNumberToObject(json, "run", (double)candidate->run);
    add_text(json, "origin", origin_name(candidate->origin));
    add_text(json, "model", *candidate->model ? candidate->model : NULL);
    cJSON *parents = cJSON_AddArrayToObject(json, "parents");
    for (size_t i = 0; i < candidate->parents.count; i++)
        cJSON_AddItemToArray(parents, cJSON_CreateNumber((double)candidate->parents.of[i]));
    cJSON_AddItemToObject(json, "repeats",
                          candidate->repeats ? cJSON_CreateNumber((double)candidate->repeats) : cJSON_CreateNull());
    cJSON_AddItemToObject(json, "verdict",
                          candidate->judged ? verdict_to_json(&candidate->verdict) : cJSON_CreateNull());
    add_text(json, "source", candidate->source);
    add_text(json, "prompt", exchange->prompt);
    add_text(json, "reply", exchange->reply);
    return json;
}

static void introduce(const Candidate *candidate) {
    Text text = {0};
    text_printf(&text, "#%" PRId64 " of run %" PRId64 ", origin %s", candidate->id, candidate->run,
                origin_name(candidate->origin));
    if (candidate->origin == ORIGIN_MODEL) text_printf(&text, " (%s)", candidate->model);
    for (size_t i = 0; i < candidate->parents.count; i++)
        text_printf(&text, "%s #%" PRId64, i ? "" : ", from", candidate->parents.of[i]);
    if (candidate->judged) {
        text_printf(&text, "; %s, %s checks\n", candidate->verdict.problem,
                    candidate->verdict.quick ? "quick" : "full");
        verdict_describe(&candidate->verdict, candidate->source, &text);
    } else {
        text_append(&text, "; not judged yet\n");
    }
    output_text(stderr, text_string(&text));
    text_free(&text);
}

static bool print_candidate(const Arguments *arguments, const Candidate *candidate, const Exchange *exchange,
                            Error *error) {
    if (arguments_has(arguments, "--json")) {
        output_json(candidate_to_json(candidate, exchange));
        return true;
    }
    bool prompt = arguments_has(arguments, "--prompt"), reply = arguments_has(arguments, "--reply");
    if ((prompt || reply) && !exchange->prompt)
        return error_set(error, "no model wrote #%" PRId64 " (its origin is %s); leave out --prompt and --reply",
                         candidate->id, origin_name(candidate->origin));
    introduce(candidate);
    if (prompt) output_document(exchange->prompt);
    if (reply) output_document(exchange->reply);
    if (!prompt && !reply) output_document(candidate->source);
    return true;
}

static Status run_show(const Arguments *arguments, Error *error) {
    Archive *archive = archive_open(arguments_text(arguments, "--db", ARCHIVE_DEFAULT_PATH), false, error);
    if (!archive) return STATUS_ERROR;
    int64_t id;
    Exchange exchange = {0};
    Candidate *candidate = choose_id(arguments, archive, &id, error) ? archive_candidate(archive, id, error) : NULL;
    bool shown = candidate && archive_exchange(archive, id, &exchange, error) &&
                 print_candidate(arguments, candidate, &exchange, error);
    free(exchange.prompt);
    free(exchange.reply);
    candidate_free(candidate);
    archive_close(archive);
    return shown ? STATUS_OK : STATUS_ERROR;
}

static const Flag FLAGS[] = {
    {"--db", FLAG_TEXT, "FILE", "the archive (default: " ARCHIVE_DEFAULT_PATH ")"},
    {"--prompt", FLAG_SWITCH, NULL, "print the prompt that led to it instead"},
    {"--reply", FLAG_SWITCH, NULL, "print the model's whole reply instead"},
    {0},
};

const Command SHOW_COMMAND = {
    {"show", "Print a stored candidate; by default, the latest run's best.", "[ID]", 0, 1, {FLAGS}},
    run_show,
};
