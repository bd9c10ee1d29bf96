/* Runs the arithmetic forms of tests/arithmetic in the emulator and on the GPU. It prints how many forms there are, and
 * then a line for each that it runs. Where the two differ, the form's reference says whether the ISA allows the GPU's
 * result too. A fault on the GPU ends the run.
 *
 * usage: compare_forms FIRST STRIDE     runs the forms numbered FIRST, FIRST + STRIDE and so on */
#include "tests/arithmetic/run.h"
#include "tests/hardware/tool.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Gpu *gpu;
    size_t number, first, stride;
    bool faulted;
    Inputs cases[MAX_CASES];
    Outputs emulated[MAX_CASES], real[MAX_CASES];
} Sweep;

static bool run_on_gpu(Sweep *sweep, const Binary *binary, size_t count, Fault *fault) {
    Device *device = gpu_device_open(sweep->gpu, binary, fault);
    if (!device) return false;
    const DeviceOperations *can = device->operations;
    Allocation in = {BUFFER_FIRST_FREE, count * sizeof(Inputs), ROLE_INPUT, "the inputs"};
    Allocation out = {BUFFER_FIRST_FREE + 1, count * sizeof(Outputs), ROLE_OUTPUT, "the outputs"};
    Address addresses[] = {address_make(in.buffer, 0), address_make(out.buffer, 0)};
    Launch launch = form_launch(binary->module, addresses, count);
    bool ran = can->allocate(device, &in, fault) && can->allocate(device, &out, fault) &&
               can->write(device, addresses[0], sweep->cases, in.bytes, false, fault) &&
               can->fill(device, addresses[1], 0, out.bytes, fault) && can->launch(device, &launch, fault) &&
               can->read(device, sweep->real, addresses[1], out.bytes, fault);
    can->close(device);
    return ran;
}

static bool is_allowed(const Form *form, const uint64_t *inputs, const Outputs *got) {
    Result right = form->family->reference(form, inputs, (Result){got->d, got->q});
    return got->d == (right.d & low_mask(register_bits(&form->result))) && got->q == right.q;
}

static void add_example(cJSON *line, const char *name, const Form *form, const Sweep *sweep, size_t index) {
    Text text = {0};
    for (size_t i = 0; i < form->input_count; i++)
        text_printf(&text, "%s%#" PRIx64, i ? ", " : "", sweep->cases[index][i]);
    const Outputs *real = &sweep->real[index], *emulated = &sweep->emulated[index];
    text_printf(&text, " gives %#" PRIx64 "|%d on the GPU, and %#" PRIx64 "|%d in the emulator", real->d, (int)real->q,
                emulated->d, (int)emulated->q);
    cJSON_AddStringToObject(line, name, text_string(&text));
    text_free(&text);
}

/* The largest distance between the elements of two results, but for NaNs; 0 if they are not floats. */
static uint64_t ulps_between(const Type *type, uint64_t a, uint64_t b) {
    uint64_t worst = 0, mask = low_mask(type->element_bits);
    for (int at = 0; type->format && at < type->bits; at += type->element_bits) {
        uint64_t x = a >> at & mask, y = b >> at & mask;
        if (exact_from_bits(type->format, x).kind == EXACT_NAN || exact_from_bits(type->format, y).kind == EXACT_NAN)
            continue;
        uint64_t ulps = tool_ulps(x, y, type->element_bits) >> type->format->padding;
        if (ulps > worst) worst = ulps;
    }
    return worst;
}

static void add_differences(cJSON *line, const Form *form, const Sweep *sweep, size_t count) {
    uint64_t allowed = 0, wrong = 0, worst = 0;
    for (size_t i = 0; i < count; i++) {
        const Outputs *real = &sweep->real[i], *emulated = &sweep->emulated[i];
        if (real->d == emulated->d && real->q == emulated->q) continue;
        bool is_right = is_allowed(form, sweep->cases[i], real);
        if (!(is_right ? allowed++ : wrong++))
            add_example(line, is_right ? "allowed_example" : "wrong_example", form, sweep, i);
        uint64_t ulps = ulps_between(&form->result, real->d, emulated->d);
        if (ulps > worst) worst = ulps;
    }
    cJSON_AddNumberToObject(line, "cases", (double)count);
    cJSON_AddNumberToObject(line, "allowed", (double)allowed);
    cJSON_AddNumberToObject(line, "wrong", (double)wrong);
    cJSON_AddNumberToObject(line, "worst_ulps", (double)worst);
}

static void compare_form(const Form *form, void *context) {
    Sweep *sweep = context;
    size_t number = sweep->number++;
    if (sweep->faulted || number < sweep->first || (number - sweep->first) % sweep->stride) return;
    cJSON *line = cJSON_CreateObject();
    cJSON_AddNumberToObject(line, "number", (double)number);
    cJSON_AddStringToObject(line, "form", form->text);
    Fault fault;
    Binary binary = {.module = form_module(form, &fault), .resources = &(Resources){0}};
    size_t count = samples_fill(form, 0, sweep->cases);
    if (binary.module && !binary_assemble(&binary, gpu_hardware(sweep->gpu), &fault)) {
        cJSON_AddStringToObject(line, "refused", fault.message);
    } else if (binary.module &&
               form_run(binary.module, lanes_available(0), sweep->cases, count, sweep->emulated, &fault) &&
               run_on_gpu(sweep, &binary, count, &fault)) {
        add_differences(line, form, sweep, count);
    } else {
        cJSON_AddStringToObject(line, "fault", fault.message);
        sweep->faulted = true;
    }
    tool_write(stdout, line);
    free(binary.cubin);
    ptx_free(binary.module);
}

static void count_form(__attribute__((unused)) const Form *form, void *total) { ++*(size_t *)total; }

int main(int count, char **arguments) {
    static const Family *const GROUPS[] = {INTEGERS, FLOATS, COMPARISONS, CONVERSIONS, VIDEO};
    size_t stride = count == 3 ? strtoul(arguments[2], NULL, 10) : 0, total = 0;
    if (!stride) {
        fputs("usage: compare_forms FIRST STRIDE\n", stderr);
        return 2;
    }
    for (size_t i = 0; i < COUNT_OF(GROUPS); i++) forms_each(GROUPS[i], count_form, &total);
    cJSON *heading = cJSON_CreateObject();
    cJSON_AddNumberToObject(heading, "forms", (double)total);
    tool_write(stdout, heading);

    Gpu *gpu = tool_open_gpu();
    Sweep *sweep = memory_new(1, sizeof *sweep);
    sweep->gpu = gpu;
    sweep->first = strtoul(arguments[1], NULL, 10);
    sweep->stride = stride;
    for (size_t i = 0; i < COUNT_OF(GROUPS); i++) forms_each(GROUPS[i], compare_form, sweep);
    int status = sweep->faulted;
    free(sweep);
    gpu_close(gpu);
    return status;
}
