/* The headers at the top of a source, parsed once for the many candidates that begin alike: libcu++, cooperative groups
 * and CUB take NVRTC far longer than any kernel. NVRTC accepts the result only in the process that made it and in that
 * one's forks, and passes it over, with no error, for a source that begins otherwise. */
#pragma once

#include "evaluator/confine/confine.h"
#include "evaluator/hardware/hardware.h"

/* NVRTC reads this as it loads, and reserves that much address space. Its default is too little for CUB and libcu++. */
#define PRECOMPILED_HEAP_SETTING "NVRTC_PCH_HEAP_SIZE=1073741824"

/* The `#include <...>` lines that come before anything but comments, and nothing else of the source. The caller frees
 * the result. */
char *precompiled_includes(const char *source);

/* Gives a sealed file in memory, which the caller closes. False if the headers do not compile, if NVRTC is too old, or
 * with confinement off, since that is what gives the file its name. */
bool precompiled_make(const char *includes, const Hardware *hardware, LentFile *precompiled);

/* Gives a fork a position of its own in the file. It takes /proc, and so must come before confinement. */
bool precompiled_reopen(LentFile *precompiled);
