/* The problem parser, and all that is derived from a problem that it accepts. */
#include "problems/reference.h"
#include "tests/fuzz/target.h"

static void derive(const Problem *problem) {
    Error error;
    Sizes timed = sizes_timed(problem), again = {0};
    char *sizes = sizes_format(problem, &timed);
    REQUIRE(!*sizes || sizes_parse(problem, sizes, &again, &error));
    for (size_t i = 0; i < problem->dimension_count; i++) REQUIRE(again.of[i] == timed.of[i]);
    for (size_t i = 0; i < problem->tensor_count; i++) REQUIRE(tensor_elements(&problem->tensors[i], &timed) > 0);
    Work work = problem_work(problem, &timed);
    REQUIRE(work.flops >= 0 && work.bytes > 0);
    free(sizes);
    free(problem_signature(problem));
    free(reference_candidate(problem));
    free(reference_oracle(problem, ALLOW_NONE));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = input_string(data, size);
    Error error = {0};
    Problem *problem = problem_parse(text, &error);
    REQUIRE(problem || error.message[0]);
    if (problem) {
        derive(problem);
        Problem *again = problem_parse(problem->json, &error);
        REQUIRE(again);
        problem_free(again);
    }
    problem_free(problem);
    free(text);
    return 0;
}
