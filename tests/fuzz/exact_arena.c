/* An arena with a block for each allocation, which the linker takes instead of the library's. In a shared block,
 * AddressSanitizer would not see one allocation run into the next. */
#include "common/arena.h"
#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

struct ArenaChunk {
    struct ArenaChunk *next;
    void *data;
};

void *arena_new(Arena *arena, size_t count, size_t size) {
    struct ArenaChunk *chunk = memory_new(1, sizeof *chunk);
    *chunk = (struct ArenaChunk){arena->chunk, memory_new(count, size)};
    arena->chunk = chunk;
    return chunk->data;
}

void *arena_copy(Arena *arena, const void *data, size_t bytes) {
    void *copy = arena_new(arena, bytes, 1);
    return bytes ? memcpy(copy, data, bytes) : copy;
}

char *arena_string(Arena *arena, const char *start, size_t length) {
    return memcpy(arena_new(arena, length + 1, 1), start, length);
}

void arena_free(Arena *arena) {
    for (struct ArenaChunk *chunk; (chunk = arena->chunk);) {
        arena->chunk = chunk->next;
        free(chunk->data);
        free(chunk);
    }
}
