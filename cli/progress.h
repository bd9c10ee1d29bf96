/* Shows a search on stderr: a line for each verdict, and under them, on a terminal, one that is redrawn. */
#pragma once

#include "harness/search/search.h"

typedef struct {
    const SearchOptions *options;
    bool live, colour;
    bool drawn; /* the live line is on the screen */
    double drawn_at;
    int64_t best; /* as of the last verdict */
} Progress;

/* Says what the run is about to do, and gives the observer that shows the rest. */
Observer progress_start(Progress *progress, const SearchOptions *options);
void progress_end(Progress *progress);
