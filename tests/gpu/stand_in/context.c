/* Start-up, the card, and the context. The card is half of an H100 SXM, with little memory and a tiny L2. */
#include "common/text.h"
#include "tests/gpu/stand_in/state.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

State state;
static pid_t initialised_by;

bool stand_in_injects(const char *fault) {
    const char *faults = getenv("CUDA_STAND_IN");
    return faults && string_among(fault, faults);
}

void stand_in_misuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("stand-in driver: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

static void check_card(CUdevice card) {
    if (initialised_by != getpid()) stand_in_misuse("a call before cuInit");
    if (card < 0 || card >= cards_visible()) stand_in_misuse("device %d was never given out", card);
}

CUresult cuInit(unsigned flags) {
    if (flags) stand_in_misuse("cuInit takes no flags");
    if (stand_in_injects("crash")) raise(SIGKILL);
    if (cards_enumerate() != CUDA_SUCCESS) return CUDA_ERROR_NO_DEVICE;
    if (initialised_by && initialised_by != getpid()) return CUDA_ERROR_NOT_INITIALIZED; /* after a fork */
    initialised_by = getpid();
    return CUDA_SUCCESS;
}

/* NVRTC starts any driver that it finds and asks for its compilation cache, without checking that this exists. */
CUresult cuGetExportTable(const void **table, const CUuuid *id) {
    (void)id;
    *table = NULL;
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuDriverGetVersion(int *version) {
    *version = stand_in_injects("old_driver") ? 11080 : CUDA_VERSION / 1000 * 1000;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult result, const char **name) {
    *name = result == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : NULL;
    return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int *count) {
    check_card(0);
    *count = cards_visible();
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *card, int ordinal) {
    check_card(ordinal);
    *card = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice card) {
    check_card(card);
    snprintf(name, (size_t)size, "NVIDIA %s stand-in", card_is_other_model(card) ? "H200" : "H100");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *bus, int size, CUdevice card) {
    check_card(card);
    snprintf(bus, (size_t)size, STAND_IN_BUS);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice card) {
    check_card(card);
    *uuid = card_uuid(card);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice card) {
    check_card(card);
    *bytes = CARD_MEMORY_BYTES;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice card) {
    const struct {
        CUdevice_attribute attribute;
        int value;
    } attributes[] = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, stand_in_injects("old_card") ? 6 : 9},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, CARD_SMS},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 228 * 1024},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, CARD_SHARED_OPTIN},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, CARD_THREADS_PER_SM},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 32},
        {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1980000},
        {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 2619000},
        {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 5120},
        {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, STAND_IN_L2_BYTES},
    };
    check_card(card);
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        if (attributes[i].attribute != attribute) continue;
        *value = attributes[i].value;
        return CUDA_SUCCESS;
    }
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice card) {
    check_card(card);
    if (stand_in_injects("busy") || (stand_in_injects("first_busy") && card == 0)) return CUDA_ERROR_DEVICE_UNAVAILABLE;
    if (state.retained) stand_in_misuse("the context is retained twice");
    card_occupy(card);
    state = (State){.retained = true, .host_ns = 1700000000000000000}; /* CUPTI counts from the epoch */
    *context = (CUcontext)&state;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    if (context && (context != (CUcontext)&state || !state.retained)) stand_in_misuse("no such context");
    state.current = context != NULL;
    return CUDA_SUCCESS;
}

/* After a kernel's fault nothing can be freed, and only releasing the context cleans up. */
static void check_leaks(void) {
    if (state.sticky) return;
    if (state.has_stream || state.modules.count) stand_in_misuse("a stream or a module was leaked");
    for (size_t i = 0; i < state.blocks.count; i++)
        if (state.blocks.items[i].data) stand_in_misuse("%zu bytes were leaked", state.blocks.items[i].bytes);
}

CUresult cuDevicePrimaryCtxRelease(CUdevice card) {
    check_card(card);
    if (!state.retained) stand_in_misuse("the context is released but was not retained");
    check_leaks();
    card_vacate();
    for (size_t i = 0; i < state.modules.count; i++) module_free(state.modules.items[i]);
    for (size_t i = 0; i < state.blocks.count; i++) free(state.blocks.items[i].data);
    free(state.modules.items);
    free(state.blocks.items);
    free(state.queue.items);
    state = (State){0};
    return CUDA_SUCCESS;
}
