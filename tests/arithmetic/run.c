#include "tests/arithmetic/run.h"

#include "common/text.h"
#include "evaluator/emulator/emulator.h"

#include <stdlib.h>
#include <string.h>

enum { THREADS = 256 };

int register_bits(const Type *type) { return type->bits == 8 ? 16 : type->bits; }

bool can_overwrite(const Form *form) {
    return register_bits(&form->result) == register_bits(form->inputs) && strstr(form->text, " d") &&
           !form->family->after;
}

static void declare(Text *text, const Type *type, char name) {
    if (type->bits == 1)
        text_printf(text, ".reg .pred %c; ", name);
    else
        text_printf(text, ".reg .b%d %c; ", register_bits(type), name);
}

static void load(Text *text, const Type *type, char name, size_t offset) {
    if (type->bits == 1)
        text_printf(text, "ld.global.b32 t0, [in + %zu]; setp.ne.u32 %c, t0, 0; ", offset, name);
    else
        text_printf(text, "ld.global.b%d %c, [in + %zu]; ", register_bits(type), name, offset);
}

static void store(Text *text, int bits, char name, size_t offset) {
    if (bits == 1)
        text_printf(text, "selp.b32 t0, 1, 0, %c; st.global.b32 [out + %zu], t0; ", name, offset);
    else
        text_printf(text, "st.global.b%d [out + %zu], %c; ", bits, offset, name);
}

static void write_body(Text *text, const Form *form) {
    const Family *family = form->family;
    declare(text, &form->result, 'd');
    for (size_t i = 0; i < form->input_count; i++) {
        declare(text, &form->inputs[i], "abce"[i]);
        load(text, &form->inputs[i], "abce"[i], i * sizeof(uint64_t));
    }
    text_printf(text, "%s\n.loc 1 %d 1\n%s;\n.loc 1 1 1\n%s\n", family->before ? family->before : "", FORM_LINE,
                form->text, family->after ? family->after : "");
    store(text, register_bits(&form->result), 'd', offsetof(Outputs, d));
    store(text, 1, 'q', offsetof(Outputs, q));
    if (!can_overwrite(form)) return;
    int before = (int)(strstr(form->text, " d") - form->text);
    text_printf(text, "@odd %.*s a%s;\n", before, form->text, form->text + before + 2);
    store(text, register_bits(&form->result), 'a', offsetof(Outputs, overwritten));
}

PtxModule *form_module(const Form *form, Fault *fault) {
    Text text = {0};
    text_printf(&text,
                ".version 8.2\n.target sm_90a\n.address_size 64\n.file 1 \"form.cu\"\n"
                ".entry form(.param .u64 inputs, .param .u64 outputs) {\n"
                ".reg .b64 in, out; .reg .b32 t<4>; .reg .pred q, odd;\n"
                "mov.u32 t0, %%tid.x; mov.u32 t1, %%ctaid.x; mad.lo.u32 t0, t1, %d, t0;\n"
                "ld.param.u64 in, [inputs]; mad.wide.u32 in, t0, %zu, in;\n"
                "ld.param.u64 out, [outputs]; mad.wide.u32 out, t0, %zu, out;\n"
                "and.b32 t0, t0, 1; setp.ne.u32 odd, t0, 0; mov.pred q, 0;\n",
                THREADS, sizeof(Inputs), sizeof(Outputs));
    write_body(&text, form);
    text_append(&text, "}\n");
    PtxModule *module = ptx_parse(text.data, "form.cu", fault);
    text_free(&text);
    return module;
}

static bool lend(Device *device, uint32_t buffer, void *data, size_t bytes, Fault *fault) {
    Allocation allocation = {.buffer = buffer, .bytes = bytes, .role = ROLE_SCRATCH};
    if (!device->operations->allocate(device, &allocation, fault)) return false;
    emulator_borrow(device, buffer, data);
    return true;
}

Launch form_launch(const PtxModule *module, const Address addresses[2], size_t count) {
    return (Launch){.kernel = module->functions,
                    .grid = {(uint32_t)count / THREADS, 1, 1},
                    .block = {THREADS, 1, 1},
                    .parameters = (const uint8_t *)addresses,
                    .parameter_bytes = 2 * sizeof *addresses,
                    .resident_blocks = 1};
}

bool form_run(const PtxModule *module, const LanePath *path, Inputs *cases, size_t count, Outputs *outputs,
              Fault *fault) {
    setenv("WHET_VECTORS", path->name, true);
    Device *device = emulator_open(module, &(EmulatorOptions){.threads = 1, .sparse = true}, fault);
    if (!device) return false;
    memset(outputs, 0, count * sizeof *outputs);
    Address addresses[] = {address_make(BUFFER_FIRST_FREE, 0), address_make(BUFFER_FIRST_FREE + 1, 0)};
    Launch launch = form_launch(module, addresses, count);
    bool ran = lend(device, BUFFER_FIRST_FREE, cases, count * sizeof *cases, fault) &&
               lend(device, BUFFER_FIRST_FREE + 1, outputs, count * sizeof *outputs, fault) &&
               device->operations->launch(device, &launch, fault);
    const Program *program = ran ? emulator_program(device, launch.kernel, fault) : NULL;
    if (program && program->path != path) ran = fault_set(fault, FAULT_CRASH, 0, "it ran on %s", program->path->name);
    device->operations->close(device);
    return ran;
}
