/* The matrix arithmetic of a vector path. */
#pragma once

#include <stddef.h>

typedef struct MatrixPath {
    /* c[rows][columns] += a[rows][depth] b[depth][columns]. `columns` is a multiple of 8. */
    void (*multiply)(float *c, const float *a, const float *b, size_t rows, size_t columns, size_t depth);
} MatrixPath;
