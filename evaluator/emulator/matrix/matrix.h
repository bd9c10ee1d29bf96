/* What shadow state needs of the ops of kind OP_MULTIPLY and OP_GROUP_MULTIPLY. */
#pragma once

#include "evaluator/emulator/machine.h"

/* `registers` and `shared` mirror the warp's registers and its block's shared memory, with the undefined bits set.
 * Marks just those elements of the op's result that depend on an undefined one. It runs before the op does. */
typedef void Spread(const Warp *warp, const Op *op, const Banks *registers, const char *shared);

/* The `detail` of such an op starts with its Spread. */
static inline void matrix_spread(const Warp *warp, const Op *op, const Banks *registers, const char *shared) {
    (*(Spread *const *)op->detail)(warp, op, registers, shared);
}
