#include "common/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void memory_exhausted(void) {
    fputs("whet: out of memory\n", stderr);
    _Exit(MEMORY_EXIT_STATUS);
}

static void *checked(void *memory) {
    if (!memory) memory_exhausted();
    return memory;
}

void *memory_new(size_t count, size_t size) { return checked(calloc(count ? count : 1, size ? size : 1)); }

void *memory_resize(void *memory, size_t bytes) { return checked(realloc(memory, bytes ? bytes : 1)); }

char *memory_copy_string(const char *string) { return checked(strdup(string)); }
