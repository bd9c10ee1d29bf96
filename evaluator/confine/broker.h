/* A small child that opens files for a process that cannot. It checks each path itself, so it gives away nothing more
 * even if a candidate has taken that process over. Private to confine/. */
#pragma once

#include "common/error.h"

#include <pthread.h>
#include <sys/types.h>

typedef struct {
    pid_t child;
    int socket;
    pthread_mutex_t turn; /* keeps a question and its answer together */
} Broker;

/* The child ends at broker_stop, or with this process. */
bool broker_start(Broker *broker, const char *folder, Error *error);
void broker_stop(Broker *broker);

/* Like folder_open. */
int broker_open(Broker *broker, const char *path);
