/* A hash map from byte strings to integers. A zeroed Map is empty. It copies its keys. */
#pragma once

#include "common/arena.h"

#include <stdint.h>

typedef struct {
    struct MapEntry *entries;
    size_t count, capacity;
    Arena keys;
} Map;

/* NULL if the key is absent. The address holds until the next map_insert. */
uint64_t *map_find(const Map *map, const void *key, size_t length);

/* Like map_find, but an absent key is added with the value 0. */
uint64_t *map_insert(Map *map, const void *key, size_t length) __attribute__((returns_nonnull));

void map_free(Map *map);
