#include "evaluator/confine/folder.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Left to the kernel, ".." would climb out through a link, and would tell whether the folder before it exists. */
static void simplify(const char *path, char *plain) {
    size_t end = 0;
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length == 2 && path[0] == '.' && path[1] == '.') {
            while (end && plain[--end] != '/') continue;
        } else if (length != 1 || path[0] != '.') {
            plain[end++] = '/';
            memcpy(plain + end, path, length);
            end += length;
        }
    }
    plain[end] = '\0';
}

bool folder_holds(const char *folder, const char *path, char plain[PATH_MAX]) {
    if (path[0] != '/' || strnlen(path, PATH_MAX) == PATH_MAX) return false;
    simplify(path, plain);
    size_t length = strlen(folder);
    return strncmp(plain, folder, length) == 0 && (plain[length] == '/' || plain[length] == '\0');
}

int folder_open(const char *folder, const char *path) {
    char plain[PATH_MAX];
    if (!folder_holds(folder, path, plain)) return -1;
    /* Without O_NONBLOCK, opening a FIFO waits for a writer. */
    int file = (int)syscall(SYS_openat, (long)FOLDER_CHECKED, plain, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0) return -1;
    struct stat status = {0};
    if (syscall(SYS_fstat, file, &status) == 0 && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))) return file;
    close(file);
    return -1;
}
