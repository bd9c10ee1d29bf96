#include "tests/evaluator/rig.h"

#include "common/file.h"
#include "tests/hardware/mirror.h"

#include <stdio.h>
#include <stdlib.h>

enum { BUDGET = 20 * 1000 * 1000, HOST_THREADS = 3, RESIDENT_BLOCKS = 8 };

#define MACROS                                                                                                         \
    "#define KERNEL(name) extern \"C\" __global__ void name(const int* in, int* out)\n"                                \
    "#define CASE(name) if (line == __LINE__)\n"

Rig rig;

char *rig_read(const char *file) {
    Error error;
    char *path = string_format(TESTS_FOLDER "/evaluator/kernels/%s", file);
    char *source = file_read_text(path, 1 << 20, &error);
    free(path);
    if (!source) fail_msg("%s", error.message);
    return source;
}

static RigTensor *add_tensor(size_t index, Allocation allocation) {
    if (rig.launcher)
        assert_ran(launcher_declare(rig.launcher, &allocation, &rig.fault));
    else
        allocation.buffer = BUFFER_FIRST_FREE + (uint32_t)index;
    assert_ran(rig.device->operations->allocate(rig.device, &allocation, &rig.fault));
    rig.tensors[index] = address_make(allocation.buffer, 0);
    return (RigTensor *)emulator_memory(rig.device, allocation.buffer);
}

void rig_open_source(const char *source, const char *gpu, bool assembled) {
    rig_close(NULL);
    Error error;
    Diagnostics diagnostics;
    assert_true(hardware_find(gpu, &rig.hardware, &error));
    rig.source = memory_copy_string(source);
    char *whole = string_format(MACROS "#line 1\n%s", source);
    rig.binary = binary_compile(whole, NULL, &rig.hardware, &diagnostics);
    free(whole);
    if (!rig.binary) {
        fail_msg("%s, line %d: %s", gpu, diagnostics.faults[0].line, diagnostics.faults[0].message);
        return;
    }
    if (assembled) assert_ran(binary_assemble(rig.binary, &rig.hardware, &rig.fault));
    EmulatorOptions options = {.threads = HOST_THREADS, .instruction_budget = BUDGET};
    assert_ran(rig.device = emulator_open(rig.binary->module, &options, &rig.fault));
    if (string_equals(gpu, "H100")) mirror_attach(rig.device, rig.binary->module);
    if (ptx_find_function(rig.binary->module, "solve"))
        assert_ran(rig.launcher = launcher_open(rig.binary, &rig.hardware, &rig.fault));
    rig.in = add_tensor(0, (Allocation){.bytes = RIG_BYTES, .role = ROLE_INPUT, .name = "`in`"});
    rig.out = add_tensor(1, (Allocation){.bytes = RIG_BYTES, .role = ROLE_OUTPUT, .name = "`out`"});
    for (int i = 0; i < RIG_WORDS; i++) rig.in->ints[i] = i;
}

void rig_open(const char *file, const char *gpu, bool assembled) {
    char *source = rig_read(file);
    rig_open_source(source, gpu, assembled);
    free(source);
}

int rig_close(__attribute__((unused)) void **state) {
    plan_free(&rig.plan);
    launcher_close(rig.launcher);
    if (rig.device) rig.device->operations->close(rig.device);
    binary_free(rig.binary);
    free(rig.source);
    rig = (Rig){0};
    return 0;
}

int rig_run_tests(const char *file, const struct CMUnitTest *tests, size_t count) {
    static const char *const GPUS[] = {"H100", "B200"};
    int failures = 0;
    for (size_t i = 0; i < (compile_toolkit_version() >= FIRST_VERSION_WITH_B200 ? 2 : 1); i++) {
        rig_open(file, GPUS[i], false);
        failures += _cmocka_run_group_tests(GPUS[i], tests, count, NULL, rig_close);
    }
    return failures;
}

Launch rig_describe(const char *kernel, uint32_t blocks, uint32_t threads) {
    const PtxFunction *function = ptx_find_function(rig.binary->module, kernel);
    if (!function) fail_msg("there is no kernel `%s`", kernel);
    return (Launch){.kernel = function,
                    .grid = {blocks, 1, 1},
                    .block = {threads, 1, 1},
                    .parameters = (const uint8_t *)rig.tensors,
                    .parameter_bytes = sizeof rig.tensors,
                    .resident_blocks = RESIDENT_BLOCKS};
}

bool rig_launch(Launch launch) {
    memset(rig.out, 0, RIG_BYTES);
    return rig.device->operations->launch(rig.device, &launch, &rig.fault);
}

bool rig_call(const char *name) {
    struct __attribute__((packed)) {
        Address in, out;
        int32_t line;
    } parameters = {rig.tensors[0], rig.tensors[1], name ? rig_line(name, "") : 0};
    memset(rig.out, 0, RIG_BYTES);
    plan_free(&rig.plan);
    return launcher_record(rig.launcher, &parameters, sizeof parameters, &rig.plan, &rig.fault) &&
           plan_allocate(&rig.plan, rig.device, &rig.fault) && plan_replay(&rig.plan, rig.device, &rig.fault);
}

int rig_line(const char *name, const char *mark) {
    char mention[96];
    snprintf(mention, sizeof mention, "(%s)", name ? name : "");
    const char *start = name ? strstr(rig.source, mention) : rig.source, *end = start ? strstr(start, mark) : NULL;
    if (!end) fail_msg("the source has no \"%s\" after %s", mark, mention);
    int line = 1;
    for (const char *at = rig.source; end && at < end; at++) line += *at == '\n';
    return line;
}
