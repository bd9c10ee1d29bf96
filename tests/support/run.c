#include "tests/support/run.h"

#include "evaluator/emulator/emulator.h"
#include "evaluator/plan/runner.h"

static bool run_once(Runner *runner, const Sizes *sizes, void *const tensors[], Fault *fault) {
    size_t count = runner->problem->tensor_count;
    if (!runner_resize(runner, sizes, fault)) return false;
    for (size_t i = 0; i < count; i++)
        if (runner->tensors[i].role == ROLE_INPUT && !runner_write(runner, i, tensors[i], fault)) return false;
    if (!runner_call(runner, fault)) return false;
    for (size_t i = 0; i < count; i++)
        if (runner->tensors[i].role == ROLE_OUTPUT && !runner_read(runner, i, tensors[i], fault)) return false;
    return true;
}

bool run_source(const Problem *problem, const char *source, const Sizes *sizes, void *const tensors[], bool oracle,
                Fault *fault) {
    Hardware hardware;
    Error error;
    if (!hardware_find(HARDWARE_DEFAULT, &hardware, &error))
        return fault_set(fault, FAULT_CRASH, 0, "%s", error.message);
    Diagnostics diagnostics;
    Binary *binary = binary_compile(source, NULL, &hardware, &diagnostics);
    if (!binary) {
        *fault = diagnostics.faults[0];
        return false;
    }
    EmulatorOptions options = {.threads = 2, .instruction_budget = 2000000000};
    Runner runner = {0};
    bool ran = (oracle || binary_assemble(binary, &hardware, fault)) &&
               runner_open(&runner, problem, binary, &hardware, emulator_open(binary->module, &options, fault), fault);
    runner.oracle = oracle;
    ran = ran && run_once(&runner, sizes, tensors, fault);
    runner_close(&runner);
    binary_free(binary);
    return ran;
}
