/* The products that no vector path has: of doubles, of bits, of a sparse A, and of undefined values. */
#include "evaluator/emulator/matrix/product.h"

#include "evaluator/emulator/matrix/vectors.h"

#include <fenv.h>
#include <math.h>
#include <stdalign.h>
#include <string.h>

/* An element of C or D, and the lines of A and B that meet there. */
typedef struct {
    uint32_t tile, parity, lane;
    uint32_t down, row, across, column;
} Meeting;

static uint32_t count_meetings(const Product *product) { return product->down * product->across * 2 * LANES; }

static Meeting meeting(const Product *product, uint32_t number) {
    uint32_t lane = number % LANES, parity = number / LANES % 2, tile = number / (2 * LANES);
    return (Meeting){tile, parity, lane, tile % product->down, lane / 4, tile / product->down, lane % 4 * 2 + parity};
}

static void multiply_doubles(const Product *product, const Operands *operands) {
    fesetround(product->rounding);
    for (uint32_t i = 0; i < count_meetings(product); i++) {
        Meeting at = meeting(product, i);
        double sum = ((const double *)operands->c[2 * at.tile + at.parity])[at.lane];
        for (uint32_t k = 0; k < 4 * product->deep; k++) {
            const double *a = operands->a[k / 4 * product->down + at.down];
            const double *b = operands->b[at.across * product->deep + k / 4];
            sum = fma(a[4 * at.row + k % 4], b[4 * at.column + k % 4], sum);
        }
        ((double *)operands->d[2 * at.tile + at.parity])[at.lane] = sum;
    }
    fesetround(FE_TONEAREST);
}

static void multiply_bits(const Product *product, const Operands *operands) {
    for (uint32_t i = 0; i < count_meetings(product); i++) {
        Meeting at = meeting(product, i);
        uint32_t sum = operands->c ? ((const uint32_t *)operands->c[2 * at.tile + at.parity])[at.lane] : 0;
        for (uint32_t k = 0; k < 4 * product->deep; k++) {
            uint32_t a = ((const uint32_t *)operands->a[k / 4 * product->down + at.down])[4 * at.row + k % 4];
            uint32_t b = ((const uint32_t *)operands->b[at.across * product->deep + k / 4])[4 * at.column + k % 4];
            sum += (uint32_t)__builtin_popcount(product->exclusive ? a ^ b : a & b);
        }
        ((uint32_t *)operands->d[2 * at.tile + at.parity])[at.lane] = sum;
    }
}

/* A sparse A keeps two units of every four. A tf32 counts as two units, and two 4-bit integers as one. */
static size_t unit_bytes(const Product *product) { return product->a <= ELEMENT_TF32 ? 2 : 1; }

/* Two bits for each unit in a line of one of A's registers (PTX ISA, section 9.7.14.6). */
static uint32_t line_indices(const Product *product, const uint32_t *indices, uint32_t tile, uint32_t line) {
    uint32_t tiles = product_a_registers(product);
    if (unit_bytes(product) == 1) return indices[4 * line + product->selector * tiles + tile];
    return indices[4 * line + (product->selector * tiles + tile) / 2] >> tile % 2 * 16 & 0xffff;
}

static void multiply_sparse(const LanePath *path, const Product *product, const Operands *operands) {
    alignas(REGISTER_ALIGNMENT) char dense[2 * MAX_TILES_DEEP][TILE_BYTES] = {0};
    size_t unit = unit_bytes(product);
    for (uint32_t tile = 0; tile < product_a_registers(product); tile++) {
        for (size_t line = 0; line < TILE_LINES; line++) {
            uint32_t indices = line_indices(product, operands->indices, tile, (uint32_t)line);
            for (size_t i = 0; i < LINE_BYTES / unit; i++, indices >>= 2) {
                size_t place = (i / 2 * 4 + indices % 4) * unit;
                char *to = dense[tile / 2 * 4 + place / LINE_BYTES * 2 + tile % 2];
                memcpy(to + line * LINE_BYTES + place % LINE_BYTES,
                       (const char *)operands->a[tile] + line * LINE_BYTES + i * unit, unit);
            }
        }
    }
    void *a[2 * MAX_TILES_DEEP];
    for (size_t i = 0; i < sizeof a / sizeof *a; i++) a[i] = dense[i];
    path->matrices->multiply(product, &(Operands){operands->d, a, operands->b, operands->c, NULL});
}

void product_compute(const LanePath *path, const Product *product, const Operands *operands) {
    if (product->sparse)
        multiply_sparse(path, product, operands);
    else if (product->a == ELEMENT_F64)
        multiply_doubles(product, operands);
    else if (product->a == ELEMENT_B1)
        multiply_bits(product, operands);
    else
        path->matrices->multiply(product, operands);
}

static bool any_set(const void *data, size_t index, size_t bytes) {
    static const char CLEAR[2 * LINE_BYTES];
    return memcmp((const char *)data + index * bytes, CLEAR, bytes) != 0;
}

/* Where an element of C or D is: a register, and its place there in elements. */
static void *locate_sum(void *const *registers, Element element, Meeting at, size_t *index, size_t *bytes) {
    bool packed = element == ELEMENT_F16;
    *index = packed ? 2 * at.lane + at.parity : at.lane;
    *bytes = packed ? 2 : element == ELEMENT_F64 ? 8 : 4;
    return registers[packed ? at.tile : 2 * at.tile + at.parity];
}

void product_spread(__attribute__((unused)) const LanePath *path, const Product *product, const Operands *operands) {
    size_t line_bytes = product->a == ELEMENT_F64 ? 2 * LINE_BYTES : LINE_BYTES, index, bytes;
    bool rows[MAX_TILES_DOWN][TILE_LINES] = {0}, columns[MAX_TILES_ACROSS][TILE_LINES] = {0};
    for (uint32_t line = 0; line < TILE_LINES; line++) {
        for (uint32_t tile = 0; tile < product_a_registers(product); tile++)
            rows[tile % product->down][line] |=
                any_set(operands->a[tile], line, line_bytes) ||
                (product->sparse && line_indices(product, operands->indices, tile, line));
        for (uint32_t tile = 0; tile < product_b_registers(product); tile++)
            columns[tile / product->deep][line] |= any_set(operands->b[tile], line, line_bytes);
    }
    for (uint32_t i = 0; i < count_meetings(product); i++) {
        Meeting at = meeting(product, i);
        bool spoiled = rows[at.down][at.row] || columns[at.across][at.column];
        if (!spoiled && operands->c) {
            const void *c = locate_sum(operands->c, product->c, at, &index, &bytes);
            spoiled = any_set(c, index, bytes);
        }
        char *d = locate_sum(operands->d, product->d, at, &index, &bytes);
        memset(d + index * bytes, spoiled ? 0xff : 0, bytes);
    }
}
