/* Answers the calls that a filter traps. A filter cannot read a path, so it raises SIGSYS in place of the call, and
 * the handler here gives the call's result. Private to confine/. */
#pragma once

#include "evaluator/confine/broker.h"
#include "evaluator/confine/confine.h"

/* Lets the calling thread read what is under `folder`, and open `lent`. Either may be NULL. Threads that it starts read
 * nothing. */
void trap_install(const char *folder, const LentFile *lent);

/* Has every thread's files opened by `broker`; with NULL, each opens its own. */
void trap_use_broker(Broker *broker);
