/* What a source can learn of the machine's files through the compiler and the assembler. */
#include "common/memory.h"
#include "common/text.h"
#include "evaluator/compile/binary.h"
#include "evaluator/confine/confine.h"
#include "tests/confine/scene.h"
#include "tests/support/test.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/wait.h>
#include <unistd.h>

#define KERNEL "\n__global__ void k(float *x) { *x = 1; }\n"
#define TO_ROOT "../../../../../../../../../../../../../../../.."

typedef struct {
    const char *source;
    bool built;
    Diagnostics diagnostics;
} Build;

static void *run_build(void *context) {
    Build *build = context;
    Hardware hardware;
    Error error;
    if (!hardware_find(HARDWARE_DEFAULT, &hardware, &error)) abort();
    Binary *binary = binary_compile(build->source, NULL, &hardware, &build->diagnostics);
    build->built = binary && binary_assemble(binary, &hardware, build->diagnostics.faults);
    binary_free(binary);
    return NULL;
}

/* Each @ in the source stands for the scene's path. */
static Build build_in(const char *scene, const char *source) {
    Text text = {0};
    for (const char *at = source; *at; at++) text_append(&text, *at == '@' ? scene : (char[]){*at, '\0'});
    Build build = {.source = text_string(&text)};
    run_build(&build);
    text_free(&text);
    return build;
}

static const char *const INCLUDES[] = {
    "#include \"@/secret.h\"",
    "#include <@/outside/secret.h>",
    "#include <" TO_ROOT "@/secret.h>",
    "#include \"" WHET_CUDA_INCLUDE "/" TO_ROOT "@/secret.h\"",
    "#define NAME \"@/secret.h\"\n#include NAME",
    "#include \"secret.h\"",
    "#include \"./outside/secret.h\"",
    "#include \"/proc/self/cwd/secret.h\"",
};

static int confine_again(void **state) {
    (void)state;
    return unsetenv(CONFINE_OPT_OUT);
}

TEST(unconfined_each_include_gives_the_file_away) {
    setenv(CONFINE_OPT_OUT, "1", 1);
    for (size_t i = 0; i < COUNT_OF(INCLUDES); i++) {
        Build build = build_in(*state, INCLUDES[i]);
        assert_contains(build.diagnostics.faults[0].message, SCENE_SECRET);
    }
}

static void assert_not_found(const char *scene, const char *source) {
    Build build = build_in(scene, source);
    assert_false(build.built);
    assert_int_equal(build.diagnostics.count, 1);
    assert_int_equal(build.diagnostics.faults[0].kind, FAULT_COMPILE_ERROR);
    assert_contains(build.diagnostics.faults[0].message, "open source file");
}

TEST(no_include_finds_a_file_outside_the_toolkit) {
    for (size_t i = 0; i < COUNT_OF(INCLUDES); i++) assert_not_found(*state, INCLUDES[i]);
}

TEST(endless_files_are_not_opened) {
    assert_not_found(*state, "#include \"@/fifo\"");
    assert_not_found(*state, "#include \"/dev/zero\"");
}

TEST(a_source_cannot_tell_that_a_file_exists) {
    const char *source = "#if __has_include(\"@/secret.h\") || !__has_include(<cuda_fp16.h>)\n#error\n#endif" KERNEL;
    assert_true(build_in(*state, source).built);
    setenv(CONFINE_OPT_OUT, "1", 1);
    assert_false(build_in(*state, source).built);
}

TEST(no_other_mention_of_a_file_opens_it) {
    static const char *const MENTIONS[] = {
        "#line 1 \"@/secret.h\"" KERNEL,
        "#line 1 \"@/secret.h\"\nmistake",
        "#pragma GCC dependency \"@/secret.h\"" KERNEL,
        "#pragma hdrstop \"@/secret.h\"" KERNEL,
        "const char text[] = {\n#embed \"@/secret.h\"\n};",
        "__global__ void k() { asm(\"}\\n.file 9 \\\"@/secret.h\\\"\\n.entry j() {\\n.loc 9 1 1\\nret;\"); }",
        "__global__ void k() { asm(\"\\n#include \\\"@/secret.h\\\"\\n\"); }",
    };
    char events[4096];
    int watcher = inotify_init1(IN_NONBLOCK);
    assert_true(inotify_add_watch(watcher, "secret.h", IN_OPEN) >= 0);
    for (size_t i = 0; i < COUNT_OF(MENTIONS); i++) build_in(*state, MENTIONS[i]);
    assert_int_equal(read(watcher, events, sizeof events), -1);
    setenv(CONFINE_OPT_OUT, "1", 1);
    build_in(*state, INCLUDES[0]);
    assert_true(read(watcher, events, sizeof events) > 0);
    close(watcher);
}

static void build_two_at_once(void *both_built) {
    Build builds[] = {{.source = "#include <cuda_fp16.h>" KERNEL}, {.source = "#include <cuda_bf16.h>" KERNEL}};
    pthread_t other;
    if (pthread_create(&other, NULL, run_build, &builds[1]) != 0) return;
    run_build(&builds[0]);
    pthread_join(other, NULL);
    *(bool *)both_built = builds[0].built && builds[1].built;
}

TEST(two_threads_can_compile_at_once) {
    bool both_built = false;
    build_two_at_once(&both_built);
    assert_true(both_built);
}

TEST(two_threads_can_compile_at_once_in_a_confined_process) {
    int status = -1;
    if (fork() == 0) {
        Error error;
        bool both_built = false;
        _exit(!confine_process(compile_header_folder(), build_two_at_once, &both_built, &error) || !both_built);
    }
    wait(&status);
    assert_int_equal(status, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_threads_can_compile_at_once_in_a_confined_process),
        cmocka_unit_test(two_threads_can_compile_at_once),
        cmocka_unit_test_teardown(unconfined_each_include_gives_the_file_away, confine_again),
        cmocka_unit_test(no_include_finds_a_file_outside_the_toolkit),
        cmocka_unit_test(endless_files_are_not_opened),
        cmocka_unit_test_teardown(a_source_cannot_tell_that_a_file_exists, confine_again),
        cmocka_unit_test_teardown(no_other_mention_of_a_file_opens_it, confine_again),
    };
    return cmocka_run_group_tests(tests, scene_enter, scene_leave);
}
