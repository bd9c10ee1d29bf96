/* An entry is a file named for its key's hash. Its first line is a checksum of the key and of the rest, the JSON. */
#include "common/cache.h"

#include "common/file.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_ENTRY_BYTES = 1 << 20, CHECKSUM_LINE_BYTES = 17 };

/* The XDG Base Directory Specification says to ignore a relative path. */
static char *entry_path(const char *kind, const char *key) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    uint64_t hash = string_hash(key);
    if (cache && cache[0] == '/') return string_format("%s/whet/%s-%016" PRIx64, cache, kind, hash);
    if (home && home[0] == '/') return string_format("%s/.cache/whet/%s-%016" PRIx64, home, kind, hash);
    return NULL;
}

static char *entry_text(const char *key, const char *json) {
    char *both = string_format("%s%s", json, key);
    char *text = string_format("%016" PRIx64 "\n%s", string_hash(both), json);
    free(both);
    return text;
}

static cJSON *parse_entry(const char *key, const char *text) {
    if (strlen(text) < CHECKSUM_LINE_BYTES) return NULL;
    const char *json = text + CHECKSUM_LINE_BYTES;
    char *expected = entry_text(key, json);
    cJSON *value = string_equals(text, expected) ? cJSON_Parse(json) : NULL;
    free(expected);
    return value;
}

cJSON *cache_read(const char *kind, const char *key) {
    Error ignored;
    char *path = entry_path(kind, key);
    char *text = path ? file_read_text(path, MAX_ENTRY_BYTES, &ignored) : NULL;
    cJSON *value = text ? parse_entry(key, text) : NULL;
    free(text);
    free(path);
    return value;
}

static void make_parents(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

bool cache_write(const char *kind, const char *key, const cJSON *value) {
    char *path = entry_path(kind, key);
    if (!path) return false;
    make_parents(path);
    Error ignored;
    char *json = json_print(value), *text = entry_text(key, json);
    bool written = file_write_text(path, text, &ignored);
    free(text);
    free(json);
    free(path);
    return written;
}
