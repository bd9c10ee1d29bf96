/* Getting a context on whichever card is free first, among those of the first card's model. */
#include "evaluator/gpu/context.h"
#include "evaluator/gpu/lock.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A killed process may lose its lock before the driver has taken back its memory, or its exclusive use of the card. */
enum { TRIES = 4, PAUSE_MICROSECONDS = 300 * 1000 };

typedef struct {
    CUdevice device;
    char uuid[HARDWARE_UUID_DIGITS + 1];
    int failures;
} Card;

typedef struct {
    Gpu *gpu;
    LIST(Card) cards;
    size_t usable;
} Claim;

/* Slices of one card (MIG) can differ in their SMs alone. */
static CUresult consider(Claim *claim, int ordinal) {
    const Driver *driver = &claim->gpu->driver;
    const Hardware *first = &claim->gpu->hardware;
    Card card = {0};
    char name[sizeof first->name] = "";
    int sms = 0;
    CUresult result = driver->cuDeviceGet(&card.device, ordinal);
    if (result == CUDA_SUCCESS) result = driver->cuDeviceGetName(name, sizeof name - 1, card.device);
    if (result == CUDA_SUCCESS)
        result = driver->cuDeviceGetAttribute(&sms, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, card.device);
    if (result == CUDA_SUCCESS) result = card_read_uuid(driver, card.device, card.uuid);
    if (result != CUDA_SUCCESS || strcmp(name, first->name) != 0 || sms != first->sms) return result;
    LIST_APPEND(claim->cards, card);
    claim->usable++;
    return result;
}

static bool list_cards(Claim *claim, Error *error) {
    const Driver *driver = &claim->gpu->driver;
    int count = 0;
    CUresult result = driver->cuDeviceGetCount(&count);
    if (result == CUDA_SUCCESS) result = consider(claim, 0);
    for (int ordinal = 1; result == CUDA_SUCCESS && ordinal < count; ordinal++) consider(claim, ordinal);
    return driver_require(driver, result, "list the GPUs", error) &&
           (claim->usable || error_set(error, "the first GPU changed while it was opened; check it with nvidia-smi"));
}

/* Leaves `context` NULL if it has no luck. Fails once no card is left to try. */
static bool try_card(Claim *claim, Card *card, Error *error) {
    Gpu *gpu = claim->gpu;
    if (card->failures == TRIES) return true;
    if (!lock_try_card(card->uuid, &gpu->lock, error)) return false;
    if (gpu->lock < 0) return true;
    gpu->card = card->device;
    CUresult result = gpu->driver.cuDevicePrimaryCtxRetain(&gpu->context, gpu->card);
    if (result == CUDA_SUCCESS) return true;
    gpu->context = NULL;
    close(gpu->lock);
    gpu->lock = -1;
    if (++card->failures == TRIES && !--claim->usable)
        return driver_require(&gpu->driver, result, "open the GPU", error);
    usleep(PAUSE_MICROSECONDS);
    return true;
}

bool card_claim(Gpu *gpu, GpuWaiting *on_wait, void *context, Error *error) {
    Claim claim = {.gpu = gpu};
    bool hopeful = list_cards(&claim, error), waiting = false;
    while (hopeful && !gpu->context) {
        for (size_t i = 0; hopeful && !gpu->context && i < claim.cards.count; i++)
            hopeful = try_card(&claim, &claim.cards.items[i], error);
        if (!hopeful || gpu->context) break;
        if (on_wait && !waiting) on_wait(context, true);
        waiting = true;
        usleep(LOCK_RETRY_MICROSECONDS);
    }
    if (on_wait && waiting) on_wait(context, false);
    free(claim.cards.items);
    return hopeful;
}
