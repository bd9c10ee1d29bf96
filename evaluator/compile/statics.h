/* The host's variables that need code to initialise them: `static int sms = count_sms();`, `Workspace workspace;`.
 *
 * NVRTC takes them for the device's, and refuses them. So the declarations that it names are rewritten to use
 * prelude/statics.cuh, on the same lines, and the source is compiled again. A source that NVRTC accepts is never
 * touched. */
#pragma once

#include "evaluator/compile/binary.h"

/* If the module defines this, it initialises the variables outside functions, and must run once before `solve`. */
#define STATICS_INITIALISER "__whet_initialise"

/* Like nvrtc_compile. If no rewriting helps, the diagnostics are about the source as it was given. */
char *statics_translate(const char *source, const Hardware *hardware, const LentFile *precompiled,
                        Diagnostics *diagnostics);
