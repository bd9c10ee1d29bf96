/* What the fuzz targets share. Each defines libFuzzer's entry point, and aborts if a header's promise is broken. */
#pragma once

#include "common/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : (fputs("broken promise: " #condition "\n", stderr), abort()))

/* With no room to spare, so that a read past its end is caught. The caller frees it. */
static inline char *input_string(const uint8_t *data, size_t size) {
    size_t length = strnlen((const char *)data, size);
    return memcpy(memory_new(length + 1, 1), data, length);
}
