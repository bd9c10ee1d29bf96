/* The matrix arithmetic of a vector path. */
#pragma once

#include "evaluator/emulator/matrix/product.h"

typedef struct MatrixPath {
    /* For any elements but doubles and bits. It takes A to be dense. */
    void (*multiply)(const Product *product, const Operands *operands);
    /* Each tile has 8 offsets, one for each of its lines. To transpose is to swap 16-bit elements. */
    void (*load)(void *const *tiles, size_t count, const char *base, const uint32_t *offsets, bool transposed);
    void (*store)(void *const *tiles, size_t count, char *base, const uint32_t *offsets, bool transposed);
} MatrixPath;
