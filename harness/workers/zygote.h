/* A zygote is a process that has done what many evaluations have in common, and forks a worker for each. It never sees
 * a job, and a worker cannot reach it, so nothing passes from one candidate to the next. */
#pragma once

#include "common/process.h"

typedef struct {
    Process *process; /* NULL if it has not started, or has failed */
    int socket;
    bool ready;
} Zygote;

/* Starts the program, which prepares itself and then calls zygote_serve. Does not wait for that. */
void zygote_start(Zygote *zygote, ProcessOptions options);

/* Like process_start, with the program replaced by a fork of the zygote. NULL if that is not ready, or has failed. */
Process *zygote_fork(Zygote *zygote, ProcessOptions options);

/* Its workers go on. */
void zygote_stop(Zygote *zygote);

/* The zygote's end; the process must have one thread. Returns true in each worker, with that worker's stdin, stdout and
 * stderr; and false in the zygote, once whet has gone. */
bool zygote_serve(void);
