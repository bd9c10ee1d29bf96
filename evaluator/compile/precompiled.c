#include "evaluator/compile/precompiled.h"

#include "common/text.h"
#include "evaluator/compile/nvrtc.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

enum { FIRST_VERSION = 12080, MAX_INCLUDES = 64, MAX_NAME = 128 };

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./"

static const char *skip_comments(const char *at) {
    for (;;) {
        at += strspn(at, " \t\n");
        const char *ending = string_starts_with(at, "//") ? "\n" : string_starts_with(at, "/*") ? "*/" : NULL;
        const char *end = ending ? strstr(at + 2, ending) : NULL;
        if (!end) return at;
        at = end + strlen(ending);
    }
}

char *precompiled_includes(const char *source) {
    Text includes = {0};
    const char *at = skip_comments(source);
    for (int count = 0; count < MAX_INCLUDES && string_starts_with(at, "#include"); count++) {
        at += strlen("#include");
        at += strspn(at, " \t");
        size_t length = *at == '<' ? strspn(++at, NAME_CHARACTERS) : 0;
        if (!length || length > MAX_NAME || at[length] != '>') break;
        text_printf(&includes, "#include <%.*s>\n", (int)length, at);
        at = skip_comments(at + length + 1);
    }
    return text_take(&includes);
}

/* NVRTC saves its state at the first declaration. */
static bool write_headers(const char *includes, const Hardware *hardware, const LentFile *precompiled) {
    char *source = string_format("%sextern int end_of_headers;\n", includes);
    Diagnostics ignored = {0};
    char *ptx = nvrtc_compile(source, hardware, precompiled, &ignored);
    bool written = ptx != NULL;
    free(ptx);
    free(source);
    return written;
}

bool precompiled_make(const char *includes, const Hardware *hardware, LentFile *precompiled) {
    if (compile_toolkit_version() < FIRST_VERSION || confine_is_off()) return false;
    /* No candidate can guess the name, and so none can include the file, or tell whether there is one. */
    uint64_t name[2];
    if (getrandom(name, sizeof name, 0) != sizeof name) return false;
    *precompiled = (LentFile){.descriptor = memfd_create("headers", MFD_CLOEXEC | MFD_ALLOW_SEALING), .writable = true};
    if (precompiled->descriptor < 0) return false;
    snprintf(precompiled->path, sizeof precompiled->path, "/%016" PRIx64 "%016" PRIx64, name[0], name[1]);
    bool made = write_headers(includes, hardware, precompiled) && lseek(precompiled->descriptor, 0, SEEK_END) > 0 &&
                fcntl(precompiled->descriptor, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK) == 0;
    precompiled->writable = false;
    if (!made) close(precompiled->descriptor);
    return made;
}

bool precompiled_reopen(LentFile *precompiled) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", precompiled->descriptor);
    int own = open(path, O_RDONLY | O_CLOEXEC);
    bool reopened = own >= 0 && dup3(own, precompiled->descriptor, O_CLOEXEC) >= 0;
    if (own >= 0) close(own);
    return reopened;
}
