#include "evaluator/audit/audit.h"

bool audit_open_emulator(const Audit *audit, const Binary *binary, const EmulatorOptions *options, Runner *runner,
                         Fault *fault) {
    const Request *request = audit->request;
    bool opened = runner_open(runner, request->problem, binary, &request->target->hardware,
                              emulator_open(binary->module, options, fault), fault);
    runner->oracle = binary == audit->oracle;
    return opened;
}

bool audit_reject(Audit *audit, const Fault *fault) {
    verdict_add_finding(audit->verdict, fault);
    return false;
}

bool audit_reject_timed(Audit *audit, Fault fault) {
    fault_append(&fault, "; at the timed size, %s", audit->verdict->sizes);
    return audit_reject(audit, &fault);
}
