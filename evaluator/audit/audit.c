#include "evaluator/audit/audit.h"

static bool open_runner(const Audit *audit, const Binary *binary, Device *device, Runner *runner, Fault *fault) {
    const Request *request = audit->request;
    bool opened = runner_open(runner, request->problem, binary, &request->target->hardware, device, fault);
    runner->oracle = binary == audit->oracle;
    return opened;
}

bool audit_open_emulator(const Audit *audit, const Binary *binary, const EmulatorOptions *options, Runner *runner,
                         Fault *fault) {
    return open_runner(audit, binary, emulator_open(binary->module, options, fault), runner, fault);
}

bool audit_open_gpu(const Audit *audit, const Binary *binary, Gpu *gpu, Runner *runner, Fault *fault) {
    return open_runner(audit, binary, gpu_device_open(gpu, binary, fault), runner, fault);
}

bool audit_reject(Audit *audit, const Fault *fault) {
    verdict_add_finding(audit->verdict, fault);
    return false;
}

bool audit_reject_timed(Audit *audit, Fault fault) {
    fault_append(&fault, "; at the timed size, %s", audit->verdict->sizes);
    return audit_reject(audit, &fault);
}
