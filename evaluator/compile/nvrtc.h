/* Source to the text of its PTX, with NVRTC confined. Private to compile/. */
#pragma once

#include "evaluator/compile/binary.h"

/* `precompiled` is optional: headers to use, or to make if it is writable. On failure there is at least one diagnostic.
 * The caller frees the result. */
char *nvrtc_compile(const char *source, const Hardware *hardware, const LentFile *precompiled,
                    Diagnostics *diagnostics);
