#include "common/arena.h"

#include "common/memory.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 64 * 1024 };

typedef struct ArenaChunk {
    struct ArenaChunk *previous;
    size_t used, capacity;
    alignas(max_align_t) char bytes[];
} ArenaChunk;

void *arena_new(Arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > (size_t)1 << 48) memory_exhausted();
    bytes = (bytes + alignof(max_align_t) - 1) & -alignof(max_align_t);
    ArenaChunk *chunk = arena->chunk;
    if (!chunk || chunk->capacity - chunk->used < bytes) {
        size_t capacity = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
        chunk = memory_new(1, sizeof *chunk + capacity);
        chunk->previous = arena->chunk;
        chunk->capacity = capacity;
        arena->chunk = chunk;
    }
    chunk->used += bytes;
    return chunk->bytes + chunk->used - bytes;
}

void *arena_copy(Arena *arena, const void *data, size_t bytes) {
    void *copy = arena_new(arena, 1, bytes);
    if (bytes) memcpy(copy, data, bytes);
    return copy;
}

char *arena_string(Arena *arena, const char *start, size_t length) {
    return memcpy(arena_new(arena, 1, length + 1), start, length);
}

void arena_free(Arena *arena) {
    while (arena->chunk) {
        ArenaChunk *previous = arena->chunk->previous;
        free(arena->chunk);
        arena->chunk = previous;
    }
}
