#include "problems/suite.h"

#include "common/embedded.h"
#include "common/memory.h"
#include "common/text.h"
#include "problems/parse.h"

#include <stdlib.h>

extern const EmbeddedFile SUITE_FILES[];

/* In the order in which they are listed to users. Each has NAME.json and NAME.py in suite/. */
static const char *const NAMES[] = {
    "bias_gelu", "softmax", "layernorm", "sum", "cumsum", "transpose", "matmul", "matmul_f16", "attention",
};

const char *suite_name(size_t index) { return index < COUNT_OF(NAMES) ? NAMES[index] : NULL; }

static const char *find_file(const char *name, const char *extension) {
    char *file_name = string_format("%s.%s", name, extension);
    const char *text = embedded_find(SUITE_FILES, file_name);
    free(file_name);
    return text;
}

bool suite_has(const char *name) { return find_file(name, "json") != NULL; }

Problem *suite_load(const char *name, Error *error) {
    const char *json = find_file(name, "json");
    if (json) return problem_parse_with_source(json, find_file(name, "py"), error);
    Text known = {0};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) text_printf(&known, "%s, ", NAMES[i]);
    error_write(error, "there is no problem \"%.80s\"; choose one of %sor give the path of a problem's .json file",
                name, text_string(&known));
    text_free(&known);
    return NULL;
}

bool suite_holds(const Problem *problem) {
    Error ignored;
    Problem *built_in = suite_load(problem->name, &ignored);
    bool same = built_in && string_equals(built_in->json, problem->json);
    problem_free(built_in);
    return same;
}

const char *suite_starting_kernel(const Problem *problem) {
    return suite_holds(problem) ? find_file(problem->name, "start.cu") : NULL;
}
