/* The matrix arithmetic of one vector path (lanes/path.h). */
#include "evaluator/emulator/matrix/vectors.h"

#include "evaluator/emulator/lanes/path.h"

enum { GROUP = 8 };

static void multiply(float *c, const float *a, const float *b, size_t rows, size_t columns, size_t depth) {
    typedef float __attribute__((vector_size(4 * GROUP), aligned(4), may_alias)) Floats;
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column += GROUP) {
            Floats sum = {0};
            for (size_t k = 0; k < depth; k++) sum += a[row * depth + k] * *(const Floats *)(b + k * columns + column);
            *(Floats *)(c + row * columns + column) += sum;
        }
    }
}

const MatrixPath PATH_NAMED(MATRICES) = {multiply};
