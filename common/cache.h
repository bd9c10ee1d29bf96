/* Results that are slow to get, kept between runs in $XDG_CACHE_HOME/whet, or else ~/.cache/whet. A cache only saves
 * time: an entry that is missing, damaged or cannot be written is no error. */
#pragma once

#include "common/json.h"

/* `kind` starts the file's name: "peaks". `key` is any text, of any length, that holds all that the value depends on,
 * the version of its format too. Gives NULL if there is no such entry. The caller frees it with cJSON_Delete. */
cJSON *cache_read(const char *kind, const char *key);

/* Replaces the entry in one step, so processes may write at once. False if it could not be kept. */
bool cache_write(const char *kind, const char *key, const cJSON *value);
