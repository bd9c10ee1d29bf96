/* The result of a search, for people and as JSON. */
#pragma once

#include "cli/speedup.h"
#include "harness/search/search.h"

#include <stdio.h>

TimeSource summary_source(const SearchOptions *options);
/* "modelled" or "measured" */
const char *summary_time_source(const SearchOptions *options);

void summary_print(FILE *stream, const SearchOptions *options, const Summary *summary, const Speedup *speedup,
                   const char *archive_path);

/* The caller frees it with cJSON_Delete. */
cJSON *summary_to_json(const SearchOptions *options, const Summary *summary, const Speedup *speedup,
                       const char *archive_path);
