/* The CUDA in reference/cuda, from which references are put together. */
#pragma once

#include "common/text.h"

/* Appends the parts of the library that `code` needs, directly or through other parts.
 *
 * A library file is a sequence of parts, each opened by a line `// @part NAME...`. A part is needed if one of its names
 * occurs outside comments in the code or in a later part that is needed. `numbers` is the file that comes first and
 * defines the arithmetic. */
void library_append_needed(Text *text, const char *numbers, const char *code);

/* Appends a template file, with each $0 to $9 replaced by that value. */
void library_append_template(Text *text, const char *name, const char *const values[]);
