#include "evaluator/profile/sample.h"

#include "evaluator/audit/inputs.h"
#include "evaluator/emulator/machine.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_PAIRS = 16, FIRST_BLOCKS = 8, MAX_MAPPINGS = 1024 };

/* A prime, so that no row or tile of a tensor lines up with it. */
enum { TILE_PAGES = 61 };

static bool map_tiles(char *data, uint64_t bytes, const Dtype *dtype, Random *random) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE),
           tile = TILE_PAGES * page * (1 + bytes / (TILE_PAGES * page * MAX_MAPPINGS));
    if (bytes <= 2 * tile) {
        inputs_fill(data, dtype, bytes / dtype->bytes, 1, INPUTS_SIGNED, 1, random);
        return true;
    }
    int file = memfd_create("tile", MFD_CLOEXEC);
    bool mapped = file >= 0 && ftruncate(file, (off_t)tile) == 0;
    for (uint64_t at = 0; mapped && at < bytes; at += tile)
        mapped = mmap(data + at, bytes - at < tile ? bytes - at : tile, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                      file, 0) != MAP_FAILED;
    if (mapped) inputs_fill(data, dtype, tile / dtype->bytes, 1, INPUTS_SIGNED, 1, random);
    if (file >= 0) close(file);
    return mapped;
}

bool sample_prepare(Runner *runner, const Sizes *sizes, uint64_t seed, Fault *fault) {
    Random random = {seed};
    if (!runner_resize(runner, sizes, fault)) return false;
    for (size_t i = 0; i < runner->problem->tensor_count; i++) {
        const Allocation *tensor = &runner->tensors[i];
        if (tensor->role == ROLE_INPUT && !map_tiles(emulator_memory(runner->device, tensor->buffer), tensor->bytes,
                                                     runner->problem->tensors[i].dtype, &random))
            return fault_set(fault, FAULT_LIMIT, 0, "cannot map %s at the timed size: %s", tensor->name,
                             strerror(errno));
    }
    return true;
}

bool sample_blocks_interact(const Program *program) {
    for (const Op *op = program->ops; op < program->ops + program->op_count; op++) {
        bool polls =
            (op->kind == OP_ATOMIC && op->result_used) || (op->kind == OP_LOAD && op->memory.order != ORDER_WEAK);
        if (polls && op->memory.space != PTX_SHARED && op->memory.space != PTX_LOCAL) return true;
    }
    return false;
}

static bool run_selection(Device *device, const Step *step, Selection selection, Fault *fault) {
    emulator_options(device)->selection = selection;
    bool ran = plan_issue(step, device, fault);
    emulator_options(device)->selection = (Selection){0};
    return ran;
}

static uint64_t common_divisor(uint64_t a, uint64_t b) { return b ? common_divisor(b, a % b) : a; }

bool sample_launch(Device *device, const Step *step, uint64_t ops, uint64_t phase, Fault *fault) {
    const Program *program = emulator_program(device, step->launch.kernel, fault);
    if (!program) return false;
    uint64_t blocks = launch_blocks(&step->launch), pairs = (blocks + 1) / 2, spent = 0;
    if (sample_blocks_interact(program)) return run_selection(device, step, (Selection){.count = FIRST_BLOCKS}, fault);
    /* Steps of the golden ratio spread evenly, however few are taken. */
    uint64_t stride = (uint64_t)((double)pairs * 0.6180339887) + 1;
    while (common_divisor(stride, pairs) != 1) stride++;
    for (uint64_t i = 0, first = phase % pairs; i < pairs && i < MAX_PAIRS && spent < ops; i++) {
        uint64_t numbers[2] = {first, blocks - 1 - first};
        if (!run_selection(device, step, (Selection){numbers[0] == numbers[1] ? 1 : 2, numbers}, fault)) return false;
        spent += emulator_executed(device);
        first = (first + stride) % pairs;
    }
    return true;
}
