/* The PTX parser and the decoder. Through `asm`, a candidate chooses their text. */
#include "evaluator/emulator/program.h"
#include "tests/fuzz/target.h"

static void decode(const PtxModule *module, const PtxFunction *function) {
    char name[32];
    ptx_plain_name(function->name, name, sizeof name);
    if (!function->defined) return;
    Fault fault = {0};
    Program *program =
        program_decode(module, function, function->is_kernel ? BUFFER_VARIABLES : BUFFER_HOST_VARIABLES, &fault);
    REQUIRE(program ? program->op_count > 0 : fault.message[0] != '\0');
    for (size_t i = 0; program && i < program->op_count; i++)
        REQUIRE(program->ops[i].kind != OP_BRANCH || program->ops[i].target < program->op_count);
    program_free(program);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = input_string(data, size);
    Fault fault = {0};
    PtxModule *module = ptx_parse(text, "candidate.cu", &fault);
    REQUIRE(module || fault.message[0]);
    for (size_t i = 0; module && i < module->function_count; i++) {
        const PtxFunction *function = &module->functions[i];
        REQUIRE(function->text_start <= function->text_end && function->text_end <= strlen(text));
        decode(module, function);
    }
    ptx_free(module);
    free(text);
    return 0;
}
