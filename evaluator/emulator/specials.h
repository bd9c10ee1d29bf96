/* The special registers, such as %tid.x (PTX ISA, chapter 10). Each has a place in a warp's BANK_SPECIAL. */
#pragma once

#include "evaluator/emulator/machine.h"

/* -1 if the emulator has no such register. */
int special_find(const char *name);
size_t special_count(void);

/* Sets those that the program reads: all of them for a new warp, and after that those that differ between blocks. */
void specials_fill(Warp *warp, bool first_time);
