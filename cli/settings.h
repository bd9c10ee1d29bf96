/* The choices of a run that its archive remembers. On --resume, what the flags leave out is taken from there. */
#pragma once

#include "cli/arguments.h"
#include "harness/search/search.h"

extern const Flag MODEL_FLAGS[], LIMIT_FLAGS[];

ModelOptions settings_model(const Arguments *arguments);

/* Sets the strategy, the prices and the limits, given the model. `earlier` is NULL for a new run. */
bool settings_choose(const Arguments *arguments, const cJSON *earlier, SearchOptions *options, Error *error);

/* The caller frees it with cJSON_Delete. */
cJSON *settings_to_json(const Arguments *arguments, const SearchOptions *options);
