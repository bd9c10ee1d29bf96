/* Precompiled headers change no result, and no candidate can change them. */
#include "common/text.h"
#include "evaluator/compile/binary.h"
#include "evaluator/compile/precompiled.h"
#include "tests/support/test.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define INCLUDES "#include <cuda_runtime.h>\n#include <cuda_fp16.h>\n"
#define KERNEL "__global__ void k(half *x) {\n*x = __hadd(*x, __LINE__);\n}\n"

/* The exit status with an NVRTC that has no precompiled headers. */
enum { SKIPPED = 77 };

static Hardware hardware;
static LentFile headers;

static int precompile(void **state) {
    (void)state;
    Error error;
    unsetenv(CONFINE_OPT_OUT);
    if (!hardware_find(HARDWARE_DEFAULT, &hardware, &error)) return -1;
    return precompiled_make(INCLUDES, &hardware, &headers) ? 0 : -1;
}

static void assert_includes(const char *source, const char *expected) {
    char *includes = precompiled_includes(source);
    assert_string_equal(includes, expected);
    free(includes);
}

TEST(only_the_names_of_the_first_headers_are_taken) {
    assert_includes("// a\n/* b\n*/ #include<a.h> // c\n\n#include  <b/c>\nint x;\n#include <d>",
                    "#include <a.h>\n#include <b/c>\n");
    assert_includes("#include <a>\n#define X\n#include <b>\n", "#include <a>\n");
    assert_includes("#include \"a\"\n#include <b>\n", "");
    assert_includes("#include <a b>\n", "");
    assert_includes("#include <a", "");
    assert_includes("#include", "");
    assert_includes("/* #include <a>", "");
}

/* The PTX, or the first error. */
static char *result_of(const LentFile *precompiled, const char *source) {
    Diagnostics diagnostics;
    Binary *binary = binary_compile_with(precompiled, source, NULL, &hardware, &diagnostics);
    char *result = binary ? string_format("%s", binary->module->text)
                          : string_format("%d: %s", diagnostics.faults[0].line, diagnostics.faults[0].message);
    binary_free(binary);
    return result;
}

TEST(the_ptx_and_the_errors_are_the_same_line_for_line) {
    static const char *const SOURCES[] = {
        "// One\n\n// Three\n" INCLUDES "#define X\n" KERNEL,
        "#define __CUDA_NO_HALF_CONVERSIONS__\n" INCLUDES KERNEL,
        "// \\\n" INCLUDES KERNEL,
        "#include <cuda_runtime.h>\n" KERNEL,
        "\n\n" INCLUDES "\nstruct __half {};\n",
    };
    for (size_t i = 0; i < sizeof SOURCES / sizeof *SOURCES; i++) {
        char *with = result_of(&headers, SOURCES[i]), *without = result_of(NULL, SOURCES[i]);
        assert_string_equal(with, without);
        free(with);
        free(without);
    }
}

/* NVRTC reads only the file's beginning if it then passes it over. */
TEST(they_are_used) {

    free(result_of(&headers, "#include <cuda_runtime.h>\n" KERNEL));
    off_t passed_over = lseek(headers.descriptor, 0, SEEK_CUR);
    free(result_of(&headers, "// One\n" INCLUDES KERNEL));
    assert_true(lseek(headers.descriptor, 0, SEEK_CUR) > 4 * passed_over);
}

TEST(they_cannot_be_written) {
    assert_int_equal(pwrite(headers.descriptor, "x", 1, 0), -1);
    assert_int_equal(ftruncate(headers.descriptor, 0), -1);
    assert_ptr_equal(mmap(NULL, 1, PROT_WRITE, MAP_SHARED, headers.descriptor, 0), MAP_FAILED);
}

TEST(a_file_outside_the_toolkit_is_not_precompiled) {
    LentFile other;
    assert_false(precompiled_make("#include <" TESTS_FOLDER "/gpu/sum.cu>\n", &hardware, &other));
}

TEST(the_unused_variables_of_a_library_are_cut) {
    Text source = {0};
    for (int i = 0; i < 100; i++) text_printf(&source, "__device__ int v%d = %d;\n", i, i);
    text_append(&source, "__device__ int *to = &v7;\n__global__ void k() { *to = v9; }\n");
    Diagnostics diagnostics;
    Binary *binary = binary_compile(source.data, NULL, &hardware, &diagnostics);
    assert_int_equal(binary->module->variable_count, 3);
    assert_true(binary_assemble(binary, &hardware, diagnostics.faults));
    binary_free(binary);
    text_free(&source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_names_of_the_first_headers_are_taken),
        cmocka_unit_test(the_ptx_and_the_errors_are_the_same_line_for_line),
        cmocka_unit_test(they_are_used),
        cmocka_unit_test(they_cannot_be_written),
        cmocka_unit_test(a_file_outside_the_toolkit_is_not_precompiled),
        cmocka_unit_test(the_unused_variables_of_a_library_are_cut),
    };
    if (compile_toolkit_version() < 12080) return SKIPPED;
    return cmocka_run_group_tests(tests, precompile, NULL);
}
