/* NVML. It has none of the calls that would change a setting, so whet could not bind one. */
#include "common/text.h"
#include "tests/gpu/stand_in/stand_in.h"

enum { SUCCESS = 0, NOT_SUPPORTED = 3, NOT_FOUND = 6, INSUFFICIENT_SIZE = 7, DRIVER_NOT_LOADED = 9 };
enum { IDLE = 0x1, POWER_CAP = 0x4, SOFTWARE_HEAT = 0x20 };

static int users;

int nvmlInit_v2(void), nvmlShutdown(void), nvmlDeviceGetHandleByPciBusId_v2(const char *bus, int **card);
int nvmlDeviceGetCurrentClocksThrottleReasons(const int *card, unsigned long long *reasons);
int nvmlDeviceGetComputeRunningProcesses_v3(const int *card, unsigned *count, void *processes);
int nvmlDeviceGetGraphicsRunningProcesses_v3(const int *card, unsigned *count, void *processes);
int nvmlDeviceGetTotalEnergyConsumption(const int *card, unsigned long long *millijoules);

static void check(const int *card) {
    if (!users || card != &users) stand_in_misuse("NVML is used before nvmlInit, or with no such card");
}

int nvmlInit_v2(void) {
    if (stand_in_injects("no_nvml")) return DRIVER_NOT_LOADED;
    users++;
    return SUCCESS;
}

int nvmlShutdown(void) {
    check(&users);
    users--;
    return SUCCESS;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *bus, int **card) {
    check(&users);
    *card = &users;
    return string_equals(bus, STAND_IN_BUS) ? SUCCESS : NOT_FOUND;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(const int *card, unsigned long long *reasons) {
    check(card);
    *reasons =
        IDLE | (stand_in_injects("power_capped") ? POWER_CAP : 0) | (stand_in_injects("hot") ? SOFTWARE_HEAT : 0);
    return SUCCESS;
}

static int count_processes(const int *card, unsigned *count, const void *processes, unsigned running) {
    check(card);
    if (*count || processes) stand_in_misuse("the stand-in only counts processes");
    *count = running;
    return running ? INSUFFICIENT_SIZE : SUCCESS;
}

int nvmlDeviceGetComputeRunningProcesses_v3(const int *card, unsigned *count, void *processes) {
    return count_processes(card, count, processes, (unsigned)stand_in_has_context() + stand_in_injects("other_user"));
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(const int *card, unsigned *count, void *processes) {
    return count_processes(card, count, processes, stand_in_injects("desktop"));
}

int nvmlDeviceGetTotalEnergyConsumption(const int *card, unsigned long long *millijoules) {
    check(card);
    *millijoules = stand_in_busy_ns() * STAND_IN_WATTS / 1000000;
    return stand_in_injects("energy") ? SUCCESS : NOT_SUPPORTED;
}
