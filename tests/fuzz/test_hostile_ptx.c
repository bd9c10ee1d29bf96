/* PTX that no compiler writes, but that a candidate can give through `asm`. */
#include "common/memory.h"
#include "common/text.h"
#include "evaluator/emulator/program.h"
#include "tests/support/test.h"

#include <time.h>

#define KERNEL ".entry k() { .reg .pred %p<2>; .reg .b32 %r<4>; .reg .b64 %rd<4>;\n"

/* Of processor time: ample for linear work, even under the sanitizers, and too little for quadratic work. */
enum { MAX_SECONDS = 15 };

/* Decodes the first function, and frees the text. */
static bool decodes(Text *text, Fault *fault) {
    clock_t start = clock();
    PtxModule *module = ptx_parse(text_string(text), "candidate.cu", fault);
    Program *program = module ? program_decode(module, module->functions, BUFFER_VARIABLES, fault) : NULL;
    bool decoded = program != NULL;
    program_free(program);
    ptx_free(module);
    text_free(text);
    assert_true(clock() - start < MAX_SECONDS * CLOCKS_PER_SEC);
    return decoded;
}

static void assert_decodes(Text *text) {
    Fault fault;
    if (!decodes(text, &fault)) fail_msg("%s", fault.message);
}

static void assert_limit(Text *text, const char *reason) {
    Fault fault;
    assert_false(decodes(text, &fault));
    assert_contains(fault.message, reason);
    assert_int_equal(fault.kind, FAULT_LIMIT);
}

static void repeat(Text *text, const char *part, int times) {
    for (int i = 0; i < times; i++) text_append(text, part);
}

TEST(many_loops_in_a_row_take_linear_time) {
    Text text = {0};
    text_append(&text, KERNEL);
    for (int i = 0; i < 60000; i++) text_printf(&text, "A%d: @%%p0 bra B%d; B%d: @%%p1 bra A%d;\n", i, i, i, i);
    text_append(&text, "}");
    assert_decodes(&text);
}

TEST(loops_nested_thousands_deep_are_refused) {
    Text text = {0};
    text_append(&text, KERNEL);
    for (int i = 0; i < 20000; i++) text_printf(&text, "A%d: mov.b32 %%r0, 0;\n", i);
    for (int i = 20000; i--;) text_printf(&text, "@%%p0 bra A%d;\n", i);
    text_append(&text, "}");
    assert_limit(&text, "nest fewer loops");
}

static Text jumps_through_one_table(int count) {
    Text text = {0};
    text_append(&text, KERNEL "T: .branchtargets A0");
    for (int i = 1; i < count; i++) text_printf(&text, ", A%d", i);
    text_append(&text, ";\n");
    for (int i = 0; i < count; i++) text_printf(&text, "@%%p0 bra B%d;\n", i);
    for (int i = 0; i < count; i++) text_printf(&text, "B%d: brx.idx %%r0, T;\n", i);
    for (int i = 0; i < count; i++) text_printf(&text, "A%d: ret;\n", i);
    text_append(&text, "}");
    return text;
}

TEST(a_jump_table_used_many_times_is_refused) {
    Text small = jumps_through_one_table(10), large = jumps_through_one_table(800);
    Text huge = jumps_through_one_table(30000);
    assert_decodes(&small);
    assert_limit(&large, "over 1000000 operations");
    assert_limit(&huge, "too tangled");
}

TEST(registers_are_counted_over_all_functions) {
    Text text = {0};
    for (int i = 0; i < 3; i++) text_printf(&text, ".entry k%d() { .reg .b32 %%r<1000000>; }", i);
    assert_limit(&text, "over 2097152 registers");
}

TEST(parameters_are_limited) {
    Text text = {0};
    text_append(&text, ".entry k(");
    repeat(&text, ".param .u8 a, ", 8192);
    text_append(&text, ".param .u8 a) {}");
    assert_limit(&text, "over 8192 parameters");
}

TEST(directives_in_a_comment_take_linear_time) {
    Text text = {0};
    text_append(&text, KERNEL "} ");
    repeat(&text, "/* .file ", 200000);
    text_append(&text, "*/");
    assert_decodes(&text);
}

TEST(a_jump_table_is_followed_whatever_the_order_of_its_modifiers) {
    Fault fault;
    PtxModule *module = ptx_parse(KERNEL "T: .branchtargets A; brx.uni.idx %r0, T; ret; A: exit; }", "", &fault);
    Program *program = program_decode(module, module->functions, BUFFER_VARIABLES, &fault);
    const Op *jump = program->ops;
    while (jump->kind != OP_BRANCH) jump++;
    assert_string_equal(program->ops[jump->target].source->opcode, "exit");
    program_free(program);
    ptx_free(module);
}

TEST(an_address_cannot_be_stored_in_a_variable_of_no_bytes) {
    Fault fault;
    assert_null(ptx_parse(".global .pred a[] = {0xff(a)};", "", &fault));
    assert_contains(fault.message, "cannot have an initial value");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_loops_in_a_row_take_linear_time),
        cmocka_unit_test(loops_nested_thousands_deep_are_refused),
        cmocka_unit_test(a_jump_table_used_many_times_is_refused),
        cmocka_unit_test(registers_are_counted_over_all_functions),
        cmocka_unit_test(parameters_are_limited),
        cmocka_unit_test(directives_in_a_comment_take_linear_time),
        cmocka_unit_test(a_jump_table_is_followed_whatever_the_order_of_its_modifiers),
        cmocka_unit_test(an_address_cannot_be_stored_in_a_variable_of_no_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
