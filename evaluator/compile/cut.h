/* Leaves functions and variables out of a module's text. Private to compile/. */
#pragma once

#include "evaluator/ptx/module.h"

/* Keeps those that are marked. Line ends stay, so line numbers hold for the whole text. The caller frees the result. */
char *cut_unmarked(const PtxModule *module, const bool *functions, const bool *variables);

/* Takes a module, and gives one without the global variables that nothing names. As relocatable code, libcu++ defines
 * over a thousand, and each would cost a buffer in every launcher and emulator. */
PtxModule *cut_unused_variables(PtxModule *module);
