/* Finding the card, and reading its profile from the driver. */
#include "evaluator/gpu/context.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Without persistence mode, the driver can take many seconds to wake a machine's cards. */
enum { PROBE_SECONDS = 60 };

static bool read_attributes(const Driver *driver, CUdevice card, Hardware *hardware, Error *error) {
    int clock_khz = 0, memory_khz = 0, bus_bits = 0, l2_bytes = 0;
    const struct {
        CUdevice_attribute attribute;
        int *value;
    } queries[] = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &hardware->major},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &hardware->minor},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &hardware->sms},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, &hardware->shared_per_sm},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &hardware->shared_per_block_optin},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, &hardware->max_threads_per_sm},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, &hardware->max_blocks_per_sm},
        {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, &clock_khz},
        {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, &memory_khz},
        {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, &bus_bits},
        {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, &l2_bytes},
    };
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        CUresult result = driver->cuDeviceGetAttribute(queries[i].value, queries[i].attribute, card);
        if (!driver_require(driver, result, "read the GPU's attributes", error)) return false;
    }
    hardware->clock_mhz = clock_khz / 1e3;
    hardware->l2_bytes = l2_bytes;
    hardware->dram_gbs = 2 * (memory_khz / 1e6) * (bus_bits / 8.0); /* two transfers a cycle */
    return true;
}

CUresult card_read_uuid(const Driver *driver, CUdevice card, char digits[static HARDWARE_UUID_DIGITS + 1]) {
    CUuuid uuid = {0};
    CUresult result = driver->cuDeviceGetUuid(&uuid, card);
    for (size_t i = 0; i < sizeof uuid.bytes; i++) snprintf(digits + 2 * i, 3, "%02x", (unsigned char)uuid.bytes[i]);
    return result;
}

static bool read_hardware(const Driver *driver, CUdevice card, Hardware *hardware, Error *error) {
    *hardware = (Hardware){0};
    size_t bytes = 0;
    CUresult result = driver->cuDeviceGetName(hardware->name, sizeof hardware->name - 1, card);
    if (result == CUDA_SUCCESS) result = driver->cuDeviceTotalMem(&bytes, card);
    if (result == CUDA_SUCCESS) result = card_read_uuid(driver, card, hardware->uuid);
    if (!driver_require(driver, result, "read the GPU's name and size", error)) return false;
    if (!read_attributes(driver, card, hardware, error)) return false;
    if (hardware->major * 10 + hardware->minor < 75)
        return error_set(error, "the %s has compute capability %d.%d, and whet needs 7.5 or later", hardware->name,
                         hardware->major, hardware->minor);
    hardware->memory_bytes = (double)bytes;
    hardware_derive_peaks(hardware);
    return true;
}

GpuStatus card_find(Gpu *gpu, Error *error) {
    const Driver *driver = &gpu->driver;
    GpuStatus status = driver_start(&gpu->driver, error);
    if (status != GPU_READY) return status;
    bool usable = driver_require(driver, driver->cuDeviceGet(&gpu->card, 0), "find the first GPU", error) &&
                  read_hardware(driver, gpu->card, &gpu->hardware, error);
    return usable ? GPU_READY : GPU_UNUSABLE;
}

/* Shared with the child, which leaves it as it is if the driver takes the child down. */
typedef struct {
    GpuStatus status;
    Hardware hardware;
    Error error;
} Probe;

void card_child_waits(__attribute__((unused)) void *context, bool waiting) { alarm(waiting ? 0 : PROBE_SECONDS); }

static _Noreturn void probe_in_child(CardQuestion *ask, Probe *probe) {
    signal(SIGALRM, SIG_DFL);
    alarm(PROBE_SECONDS);
    Probe answer = {0};
    answer.status = ask(&answer.hardware, &answer.error);
    *probe = answer;
    _exit(0);
}

static void run_probe(CardQuestion *ask, Probe *probe) {
    probe->status = GPU_UNUSABLE;
    error_write(&probe->error, "the NVIDIA driver crashed or hung while starting; check it with nvidia-smi");
    pid_t child = fork();
    if (child == 0) probe_in_child(ask, probe);
    if (child < 0) error_write(&probe->error, "could not start a process to look for a GPU: %s", strerror(errno));
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR) continue;
}

GpuStatus card_ask_child(CardQuestion *ask, Hardware *hardware, Error *error) {
    Probe *probe = mmap(NULL, sizeof *probe, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (probe == MAP_FAILED) memory_exhausted();
    run_probe(ask, probe);
    GpuStatus status = probe->status;
    if (status == GPU_READY)
        *hardware = probe->hardware;
    else
        *error = probe->error;
    munmap(probe, sizeof *probe);
    return status;
}

static GpuStatus describe_card(Hardware *hardware, Error *error) {
    Gpu gpu = {0};
    GpuStatus status = card_find(&gpu, error);
    *hardware = gpu.hardware;
    return status;
}

GpuStatus gpu_probe(Hardware *hardware, Error *error) { return card_ask_child(describe_card, hardware, error); }

bool gpu_probe_cupti(unsigned *version, Error *error) {
    Trace trace = {0};
    return trace_load(&trace, error) && trace_version(&trace, version, error);
}
