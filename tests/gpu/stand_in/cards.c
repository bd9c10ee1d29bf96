/* The machine's cards: one, or with "three_cards" an H100, another model, and a second H100. */
#include "common/text.h"
#include "tests/gpu/stand_in/state.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { MOST_CARDS = 3, OTHER_MODEL = 1, TEARDOWN_MICROSECONDS = 50 * 1000 };

static int visible[MOST_CARDS], visible_count, occupied = -1;

/* Each build has its own machine, as has each test that names one. So they do not wait for each other's cards. */
static CUuuid uuid_of(int place) {
    Dl_info library;
    const char *machine = getenv("CUDA_STAND_IN_MACHINE");
    if (!machine) machine = dladdr((void *)cuInit, &library) ? library.dli_fname : "";
    uint64_t hash = string_hash(machine);
    CUuuid uuid = {{(char)(0xa0 + place), (char)stand_in_injects("second_card")}};
    memcpy(uuid.bytes + 8, &hash, sizeof hash);
    return uuid;
}

static char *spell_uuid(int place) {
    CUuuid uuid = uuid_of(place);
    Text text = {0};
    text_append(&text, "GPU");
    for (size_t i = 0; i < sizeof uuid.bytes; i++)
        text_printf(&text, "%s%02x", !i || (i >= 4 && i <= 10 && i % 2 == 0) ? "-" : "", (unsigned char)uuid.bytes[i]);
    return text_take(&text);
}

/* An index, or the start of exactly one card's UUID. */
static int find_card(const char *word, int count) {
    int found = -1, matches = 0;
    for (int place = 0; place < count; place++) {
        char *uuid = spell_uuid(place);
        if ((word[0] == '0' + place && !word[1]) ||
            (string_starts_with(word, "GPU-") && string_starts_with(uuid, word))) {
            found = place;
            matches++;
        }
        free(uuid);
    }
    return matches == 1 ? found : -1;
}

/* The list ends at its first invalid entry (CUDA C++ Programming Guide, "CUDA Environment Variables"). */
CUresult cards_enumerate(void) {
    int count = stand_in_injects("three_cards") ? MOST_CARDS : 1;
    const char *wanted = getenv("CUDA_VISIBLE_DEVICES");
    char *words = memory_copy_string(wanted ? wanted : "0,1,2"), *rest = words;
    for (visible_count = 0; rest && visible_count < count; visible_count++)
        if ((visible[visible_count] = find_card(strsep(&rest, ","), count)) < 0) break;
    free(words);
    return visible_count ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

int cards_visible(void) { return visible_count; }

bool card_is_other_model(CUdevice card) { return visible[card] == OTHER_MODEL; }

CUuuid card_uuid(CUdevice card) { return uuid_of(visible[card]); }

static void log_context(int place) {
    const char *path = getenv("CUDA_STAND_IN_LOG");
    FILE *log = path ? fopen(path, "ae") : NULL;
    if (!log) return;
    fprintf(log, "%d\n", place);
    fclose(log);
}

static bool take_name(const struct sockaddr_un *name) {
    return bind(occupied, (const struct sockaddr *)name, sizeof *name) == 0;
}

/* A real driver allows a second context, but whet promises to make none. A killed process needs a moment to go. */
void card_occupy(CUdevice card) {
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    char *uuid = spell_uuid(visible[card]);
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "stand-in-context-%s", uuid);
    free(uuid);
    occupied = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (!take_name(&name) && (usleep(TEARDOWN_MICROSECONDS) != 0 || !take_name(&name)))
        stand_in_misuse("two contexts on card %d at once", visible[card]);
    log_context(visible[card]);
}

void card_vacate(void) {
    close(occupied);
    occupied = -1;
}
