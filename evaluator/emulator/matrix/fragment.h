/* How a warp's registers hold a matrix (PTX ISA, sections 9.7.14.4 and 9.7.14.5).
 *
 * A matrix is cut into tiles of 8 lines. Lane 4g + t holds part t of line g: one register, or for fp32 accumulators
 * two. A line is a row of A or of an accumulator, and a column of B. That is the layout of mma.sync. The one of wmma is
 * not specified; this gives what Ampere and Hopper use for 16x16 tiles, which some kernels rely on. */
#pragma once

#include "evaluator/emulator/instructions/instructions.h"

enum { FRAGMENT_MAX_REGISTERS = 8, FRAGMENT_MAX_ELEMENTS = 512 };

typedef enum { FRAGMENT_A, FRAGMENT_B, FRAGMENT_ACCUMULATOR } FragmentRole;

typedef struct {
    uint32_t m, n, k;
} MatrixShape;

typedef struct {
    FragmentRole role;
    const PtxType *type;
    uint32_t lines, length; /* of the matrix: how many lines, and the elements in each */
    uint32_t registers;     /* that hold it once; wmma repeats them to fill a longer operand */
} Fragment;

/* Takes a modifier such as "m16n8k16", which must be one of `shapes`. */
MatrixShape fragment_take_shape(Decoder *decoder, const char *shapes);
Fragment fragment_describe(Decoder *decoder, FragmentRole role, MatrixShape shape, const PtxType *type);

/* The line, and the place along it, of the first element in a lane's register. */
void fragment_locate(const Fragment *fragment, uint32_t index, uint32_t lane, uint32_t *line, uint32_t *place);

#define WMMA_SHAPES "m16n16k16 m32n8k16 m8n32k16 m16n16k8"

void decode_wmma_multiply(Decoder *decoder);
