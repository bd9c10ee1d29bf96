/* Strict reading of the objects in a problem file. */
#pragma once

#include "common/json.h"

#include <stdint.h>

bool json_is_integer(const cJSON *json, double least, double most);

/* Fails unless `object` is an object whose members are all among the space-separated `keys`, once each. */
bool fields_check(const cJSON *object, const char *keys, Error *error);
bool field_string(const cJSON *object, const char *key, const char **value, Error *error);
bool field_integer(const cJSON *object, const char *key, int64_t least, int64_t most, int64_t *value, Error *error);
/* Fails unless the member is a list of `least` to `most` items. A missing member counts as an empty list. */
bool field_check_list(const cJSON *object, const char *key, int least, int most, Error *error);
