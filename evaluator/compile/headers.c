#include "evaluator/compile/headers.h"

#include "common/embedded.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

extern const EmbeddedFile PRELUDE_FILES[];

static const struct {
    const char *file, *stands_for;
} STAND_INS[] = {
    {"prelude.cuh", "cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h device_functions.h "
                    "inttypes.h limits.h math.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h time.h "
                    "cinttypes climits cmath cstddef cstdint cstdio cstdlib cstring ctime initializer_list limits new "
                    "sys/types.h sys/time.h unistd.h "
                    /* Often included and not used. What they would declare cannot be used. */
                    "cublas_v2.h cublasLt.h cuda_profiler_api.h omp.h stdarg.h cstdarg chrono set thread"},
    {"assert.cuh", "assert.h cassert"},
    {"driver.cuh", "cuda.h"},
    {"float.cuh", "float.h cfloat"},
    {"more_traits.cuh", "type_traits"},
    {"algorithm.cuh", "algorithm numeric utility iterator"},
    {"vector.cuh", "vector functional memory random"},
    {"map.cuh", "map unordered_map"},
    {"mutex.cuh", "mutex"},
    {"atomic.cuh", "atomic"},
    {"array.cuh", "array"},
    {"tuple.cuh", "tuple"},
    {"optional.cuh", "optional"},
    {"messages.cuh", "iostream ostream fstream sstream iomanip string stdexcept exception"},
    {"cub.cuh", "cub/cub.cuh"},
};

static const char *keep(Headers *headers, char *string) {
    const char *kept = arena_string(&headers->arena, string, strlen(string));
    free(string);
    return kept;
}

Headers headers_collect(void) {
    Headers headers = {0};
    for (const EmbeddedFile *file = PRELUDE_FILES; file->name; file++) {
        LIST_APPEND(headers.names, keep(&headers, string_format("whet/%s", file->name)));
        LIST_APPEND(headers.texts, file->text);
    }
    for (size_t i = 0; i < COUNT_OF(STAND_INS); i++) {
        const char *text = keep(&headers, string_format("#include <whet/%s>\n", STAND_INS[i].file));
        char *names = arena_string(&headers.arena, STAND_INS[i].stands_for, strlen(STAND_INS[i].stands_for));
        for (const char *name; (name = strsep(&names, " "));) {
            LIST_APPEND(headers.names, name);
            LIST_APPEND(headers.texts, text);
        }
    }
    return headers;
}

void headers_free(Headers *headers) {
    free(headers->names.items);
    free(headers->texts.items);
    arena_free(&headers->arena);
}
