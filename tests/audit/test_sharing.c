/* What the audit and the time model take a kernel's blocks to share. */
#include "common/text.h"
#include "evaluator/compile/binary.h"
#include "evaluator/profile/sharing.h"
#include "tests/support/test.h"

#include <stdlib.h>

#define PTX(text) "asm volatile(\"" text "\" :: \"l\"(x), \"r\"(at), \"l\"(&word) : \"memory\");"

static const struct {
    const char *body;
    Sharing expected;
} KERNELS[] = {
    {"x[threadIdx.x] = 1; __threadfence(); __syncthreads();", {BLOCKS_INDEPENDENT, false}},
    {"*x = __activemask();", {BLOCKS_INDEPENDENT, true}},
    {"*x = atomicAdd(&word, 1);", {BLOCKS_INDEPENDENT, true}},
    {"atomicAdd(x, 1);", {BLOCKS_COMBINE, true}},
    {"for (int i; (i = atomicAdd(x, 1)) < 99;) x[i + 1] = 0;", {BLOCKS_SHARE_QUEUE, true}},
    {"while (!atomicAdd(x, 0)) {}", {BLOCKS_WAIT, true}},
    {"while (!*(volatile int *)x) {}", {BLOCKS_WAIT, true}},
    {PTX("mbarrier.arrive.release.cluster.b64 _, [%2];"), {BLOCKS_INDEPENDENT, false}},
    {PTX("barrier.cluster.arrive.release; barrier.cluster.wait.acquire;"), {BLOCKS_INDEPENDENT, false}},
    {PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 16;"), {BLOCKS_INDEPENDENT, false}},
    {PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%0], [%1], 16;"), {BLOCKS_COMBINE, true}},
    {PTX("red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%1], 1, [%1];"),
     {BLOCKS_INDEPENDENT, true}},
};

TEST(each_way_to_share_is_told_apart) {
    Text source = {0};
    for (size_t i = 0; i < sizeof KERNELS / sizeof *KERNELS; i++)
        text_printf(&source,
                    "extern \"C\" __global__ void k%zu(int *x) {\n"
                    "__shared__ unsigned long long word; unsigned at = __cvta_generic_to_shared(&word); %s }\n",
                    i, KERNELS[i].body);
    Hardware hardware;
    Error error;
    Diagnostics diagnostics;
    assert_true(hardware_find("H100", &hardware, &error));
    Binary *binary = binary_compile(source.data, NULL, &hardware, &diagnostics);
    assert_non_null(binary);
    for (size_t i = 0; i < sizeof KERNELS / sizeof *KERNELS; i++) {
        char *name = string_format("k%zu", i);
        Program *program = program_decode(binary->module, ptx_find_function(binary->module, name), BUFFER_VARIABLES,
                                          diagnostics.faults);
        assert_non_null(program);
        Sharing got = sharing_of(program), expected = KERNELS[i].expected;
        if (got.blocks != expected.blocks || got.senses_schedule != expected.senses_schedule)
            fail_msg("%s gives %d and %d", KERNELS[i].body, got.blocks, got.senses_schedule);
        program_free(program);
        free(name);
    }
    binary_free(binary);
    text_free(&source);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_way_to_share_is_told_apart)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
