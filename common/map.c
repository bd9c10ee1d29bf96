#include "common/map.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct MapEntry {
    const void *key;
    size_t length;
    uint64_t value;
} MapEntry;

/* FNV-1a, folded because its low bits alone are weak. */
static uint64_t hash(const unsigned char *key, size_t length) {
    uint64_t value = 0xcbf29ce484222325;
    for (size_t i = 0; i < length; i++) value = (value ^ key[i]) * 0x100000001b3;
    return value ^ value >> 32;
}

static MapEntry *probe(const Map *map, const void *key, size_t length) {
    for (uint64_t i = hash(key, length);; i++) {
        MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key || (entry->length == length && memcmp(entry->key, key, length) == 0)) return entry;
    }
}

uint64_t *map_find(const Map *map, const void *key, size_t length) {
    MapEntry *entry = map->count ? probe(map, key, length) : NULL;
    return entry && entry->key ? &entry->value : NULL;
}

static void grow(Map *map) {
    MapEntry *old = map->entries;
    size_t old_capacity = map->capacity;
    map->capacity = old_capacity ? old_capacity * 2 : 64;
    map->entries = memory_new(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].key) *probe(map, old[i].key, old[i].length) = old[i];
    free(old);
}

uint64_t *map_insert(Map *map, const void *key, size_t length) {
    if (map->count * 2 >= map->capacity) grow(map);
    MapEntry *entry = probe(map, key, length);
    if (!entry->key) {
        *entry = (MapEntry){arena_copy(&map->keys, key, length), length, 0};
        map->count++;
    }
    return &entry->value;
}

void map_free(Map *map) {
    free(map->entries);
    arena_free(&map->keys);
    *map = (Map){0};
}
