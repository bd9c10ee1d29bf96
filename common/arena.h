/* Memory for things that die together. A zeroed Arena is empty; arena_free releases all that came from it. */
#pragma once

#include <stddef.h>

typedef struct {
    struct ArenaChunk *chunk;
} Arena;

/* Zeroed, and aligned for any type. */
void *arena_new(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *data, size_t bytes) __attribute__((returns_nonnull));
/* Adds the terminating NUL. */
char *arena_string(Arena *arena, const char *start, size_t length) __attribute__((returns_nonnull));
void arena_free(Arena *arena);
