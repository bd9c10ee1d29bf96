/* A source that compiles to the PTX of an earlier candidate, which was ok, takes that one's quick verdict. A flawed one
 * is judged again, so that its findings name its own lines; and the full tier is never spared. */
#pragma once

#include "harness/search/state.h"

/* For Request.known; NULL if there are none. The caller frees it. */
char *twins_known(const Population *population);

/* If the verdict says VERDICT_SAME_PTX, replaces it with the earlier one. `found` is cleared if that has been rejected
 * since. */
bool twins_resolve(const Search *search, Verdict *verdict, bool *found, Error *error);
