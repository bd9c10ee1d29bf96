#include "tests/hardware/tool.h"

#include <stdlib.h>

/* nvJitLink 13.0 leaks a block of its own. */
const char *__lsan_default_suppressions(void);
__attribute__((weak)) const char *__lsan_default_suppressions(void) { return "leak:libnvJitLink.so"; }

Gpu *tool_open_gpu(void) {
    Error error;
    Gpu *gpu = gpu_open(&error);
    if (gpu) return gpu;
    fprintf(stderr, "%s\n", error.message);
    exit(2);
}

void tool_write(FILE *file, cJSON *line) {
    char *text = json_print(line);
    fprintf(file, "%s\n", text);
    fflush(file);
    free(text);
    cJSON_Delete(line);
}

uint64_t tool_ulps(uint64_t a, uint64_t b, int bits) {
    uint64_t sign = (uint64_t)1 << (bits - 1), x = a & (sign - 1), y = b & (sign - 1);
    return (a ^ b) & sign ? x + y : x > y ? x - y : y - x;
}
