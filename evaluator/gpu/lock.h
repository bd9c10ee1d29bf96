/* A lock for each card, among all of whet's processes on a machine. Whoever has a context on a card holds its lock;
 * gpu_open sees to that. The lock is an abstract socket's name, so it needs no file and ends with its holder. */
#pragma once

#include "common/error.h"

enum { LOCK_RETRY_MICROSECONDS = 10 * 1000 };

/* `uuid` starts with the card's UUID, in lower-case hex digits alone. Gives a descriptor, which the caller closes to
 * let go; or -1 if another holds the card. Fails only if there can be no lock. */
bool lock_try_card(const char *uuid, int *lock, Error *error);
