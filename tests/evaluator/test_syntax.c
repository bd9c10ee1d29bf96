#include "tests/evaluator/rig.h"

TEST(inline_assembly_can_use_the_whole_grammar) {
    run_kernel("forms", 1, 1);
    assert_out(0, 8, 7);
}

TEST(variables_that_nothing_names_are_dropped) {
    assert_int_equal(rig.binary->module->variable_count, 4); /* `s`, `t`, `target` and `pointer` */
    run_kernel("follow", 1, 1);
    assert_out(0, 1, 7);
}

TEST(the_functions_of_cmath_take_integers) {
    assert_ran(rig_call(NULL));
    assert_out(0, 4, 7);
}

/* The assembler evaluates them too, and leaves each after a marker in the cubin. */
TEST(constants_have_the_values_that_the_assembler_gives_them) {
    static const char *const EXPRESSIONS[] = {
        "1 + 2 * 3 - 010 + 0b11",
        "-7 / 2",
        "-7 / 2U",
        "(.u64)-7 / 2",
        "-7 % 3",
        "(-7 % 3 - 5) / 2",
        "-16 >> 2",
        "-16U >> 2",
        "~15 >> 2",
        "(.s64)~15 >> 2",
        "-16 >> 2U",
        "0xfffffffffffffff0 >> 2",
        "1 << 3 | 5 & 6 ^ 1",
        "(-8 | 1) >> 1",
        "-1 < 1",
        "-1 < 1U",
        "2 <= 2 == 1",
        "3 >= 4 != 5 > 4",
        "!5 + !0",
        "2 && 0 || 3",
        "0 ? 1 : 2 ? 3 : 4",
        "(1 ? -8 : 1U) >> 1",
        "1.5 < 2.5",
        "WARP_SZ",
    };
    static const uint64_t MARKER = 0x123456789abcdef;
    Text source = {0};
    text_append(&source, "KERNEL(k) { asm volatile(\"{ .global .u64 table[] = {0x123456789abcdef");
    for (size_t i = 0; i < COUNT_OF(EXPRESSIONS); i++) {
        text_append(&source, ", ");
        for (const char *at = EXPRESSIONS[i]; *at; at++) text_printf(&source, *at == '%' ? "%%%c" : "%c", *at);
    }
    text_append(&source, "}; ld.global.u32 %0, [table]; }\" : \"=r\"(*out)); }");
    rig_open_source(source.data, "H100", true);
    text_free(&source);
    const char *theirs = memmem(rig.binary->cubin, rig.binary->cubin_bytes, &MARKER, sizeof MARKER);
    const uint8_t *ours = rig.binary->module->variables[0].initial;
    assert_non_null(theirs);
    for (size_t i = 1; theirs && i <= COUNT_OF(EXPRESSIONS); i++)
        if (memcmp(ours + i * sizeof MARKER, theirs + i * sizeof MARKER, sizeof MARKER) != 0)
            fail_msg("%s", EXPRESSIONS[i - 1]);
}

static int open_file(__attribute__((unused)) void **state) {
    rig_open("syntax.cu", "H100", true);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inline_assembly_can_use_the_whole_grammar),
        cmocka_unit_test(variables_that_nothing_names_are_dropped),
        cmocka_unit_test(the_functions_of_cmath_take_integers),
        cmocka_unit_test(constants_have_the_values_that_the_assembler_gives_them),
    };
    return cmocka_run_group_tests(tests, open_file, rig_close);
}
