#include "tests/confine/scene.h"

#include "common/file.h"
#include "common/memory.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const FOLDERS[] = {"allowed", "allowed-twin", "outside", "outside/inner"};

#define SECRET "#error " SCENE_SECRET "\n"

static const struct {
    const char *path, *text;
} FILES[] = {
    {"secret.h", SECRET},
    {"outside/secret.h", SECRET},
    {"allowed-twin/secret.h", SECRET},
    {"allowed/header.h", SCENE_HEADER},
    {"outside/linked.h", SCENE_HEADER},
    {"outside/inner/header.h", SCENE_HEADER},
};

int scene_enter(void **state) {
    char folder[] = "/tmp/whet-confine-XXXXXX";
    Error error;
    bool made = mkdtemp(folder) && chdir(folder) == 0;
    for (size_t i = 0; made && i < COUNT_OF(FOLDERS); i++) made = mkdir(FOLDERS[i], 0700) == 0;
    for (size_t i = 0; made && i < COUNT_OF(FILES); i++) made = file_write_text(FILES[i].path, FILES[i].text, &error);
    *state = memory_copy_string(folder);
    return !made || mkfifo("fifo", 0600) || mkfifo("allowed/fifo", 0600) ||
           symlink("../outside/linked.h", "allowed/link.h") || symlink("../outside/inner", "allowed/linked");
}

static int remove_entry(const char *path, __attribute__((unused)) const struct stat *status,
                        __attribute__((unused)) int kind, __attribute__((unused)) struct FTW *place) {
    return remove(path);
}

int scene_leave(void **state) {
    int failed = nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return failed;
}
