/* The seccomp filters. Private to confine/. */
#pragma once

#include <stdbool.h>

typedef enum {
    FILTER_THREAD,      /* computing; calls that read a path go to trap.h, except those that folder_open makes */
    FILTER_PROCESS,     /* the same with no exception, so only a broker can open a file */
    FILTER_GPU_PROCESS, /* all but the network, other programs and other processes' memory */
} Filter;

/* Applies it to the calling thread and those that it starts, or to every thread. Gives 0 or an errno. */
int filter_load(Filter filter, bool all_threads);
