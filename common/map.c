#include "common/map.h"

#include "common/memory.h"
#include "common/random.h"

#include <stdlib.h>
#include <string.h>

typedef struct MapEntry {
    const void *key;
    size_t length;
    uint64_t hash, value;
} MapEntry;

/* Each step can be undone, so keys of one length that fit in a word have different hashes. */
static uint64_t hash_of(const unsigned char *key, size_t length) {
    uint64_t hash = length, word;
    for (; length > sizeof word; length -= sizeof word, key += sizeof word) {
        memcpy(&word, key, sizeof word);
        hash = random_next(&(Random){hash ^ word});
    }
    if (length == sizeof word)
        memcpy(&word, key, sizeof word);
    else
        for (word = 0; length--;) word = word << 8 | key[length];
    return random_next(&(Random){hash ^ word});
}

static MapEntry *probe(const Map *map, const void *key, size_t length, uint64_t hash) {
    for (uint64_t i = hash;; i++) {
        MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key) return entry;
        if (entry->hash != hash || entry->length != length) continue;
        if (length <= sizeof hash || memcmp(entry->key, key, length) == 0) return entry;
    }
}

uint64_t *map_find(const Map *map, const void *key, size_t length) {
    MapEntry *entry = map->count ? probe(map, key, length, hash_of(key, length)) : NULL;
    return entry && entry->key ? &entry->value : NULL;
}

static void grow(Map *map) {
    MapEntry *old = map->entries;
    size_t old_capacity = map->capacity;
    map->capacity = old_capacity ? old_capacity * 2 : 64;
    map->entries = memory_new(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].key) *probe(map, old[i].key, old[i].length, old[i].hash) = old[i];
    free(old);
}

uint64_t *map_insert(Map *map, const void *key, size_t length) {
    if (map->count * 2 >= map->capacity) grow(map);
    uint64_t hash = hash_of(key, length);
    MapEntry *entry = probe(map, key, length, hash);
    if (!entry->key) {
        *entry = (MapEntry){arena_copy(&map->keys, key, length), length, hash, 0};
        map->count++;
    }
    return &entry->value;
}

void map_free(Map *map) {
    free(map->entries);
    arena_free(&map->keys);
    *map = (Map){0};
}
