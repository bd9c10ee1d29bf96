#include "evaluator/gpu/lock.h"

#include "evaluator/hardware/hardware.h"

#include <errno.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* The socket never listens, so nothing can be sent to it. */
bool lock_try_card(const char *uuid, int *lock, Error *error) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int length =
        snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "whet-gpu-%.*s", HARDWARE_UUID_DIGITS, uuid);
    socklen_t bytes = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
    *lock = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (*lock >= 0 && bind(*lock, (const struct sockaddr *)&address, bytes) == 0) return true;
    int cause = errno;
    if (*lock >= 0) close(*lock);
    *lock = -1;
    return cause == EADDRINUSE ||
           error_set(error, "cannot make the socket that locks the GPU (%s); check `ulimit -n`", strerror(cause));
}
