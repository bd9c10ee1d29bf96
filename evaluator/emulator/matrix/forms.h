/* The shapes and types that each matrix instruction has, and the decoding that they share. As in decoder.h, a failure
 * leaves harmless values. */
#pragma once

#include "evaluator/emulator/instructions/instructions.h"
#include "evaluator/emulator/matrix/matrix.h"
#include "evaluator/emulator/matrix/product.h"

#include <string.h>

/* A product counts against the instruction budget as one op for each this many flops, which take about as long. */
enum { FLOPS_PER_OP = 256 };

typedef enum { FAMILY_MMA, FAMILY_SPARSE_MMA, FAMILY_WMMA, FAMILY_WGMMA, FAMILY_SPARSE_WGMMA, FAMILY_COUNT } Family;

typedef struct {
    uint32_t m, n, k;
} Shape;

uint32_t element_bits(Element element);

/* Takes a modifier such as "m16n8k16". */
Shape form_take_shape(Decoder *decoder);
/* Takes the first of "row" and "col". */
bool form_take_by_rows(Decoder *decoder);
/* Takes the first modifier that names a type. */
Element form_take_element(Decoder *decoder);
/* Whether the family has that shape with the element as a factor, or as a sum. */
bool form_exists(Family family, Shape shape, Element element, bool is_sum);

/* For a product whose elements are set: takes the modifiers that go with them, and sets the rest. It gives one warp's
 * share of a wgmma. */
void form_complete(Decoder *decoder, Family family, Shape shape, Product *product);
/* Takes the sparsity selector. */
void form_select(Decoder *decoder, const PtxOperand *operand, Product *product);

/* Fills `regs` from a list of exactly `count` registers, and returns their end. */
Reg *form_inputs(Decoder *decoder, const PtxOperand *list, size_t count, Element element, Reg *regs);
Reg *form_outputs(Decoder *decoder, const PtxOperand *list, size_t count, Element element, Reg *regs);

/* Makes an op one for the tensor cores, with the cost of a warp's product of that shape. */
void form_charge(Op *op, Shape shape, Element factors, bool sparse);

static inline void form_resolve(const Banks *banks, const Reg *regs, size_t count, void **data) {
    for (size_t i = 0; i < count; i++) data[i] = reg_data(banks, regs[i]);
}

static inline bool form_is_uniform(const Warp *warp, Reg reg) {
    size_t bytes = reg_is_wide(reg) ? 8 : 4;
    const char *values = warp_register(warp, reg);
    return memcmp(values, values + bytes, (LANES - 1) * bytes) == 0;
}

/* mma.c: wmma.mma, once decode_wmma has taken that modifier. */
Decode decode_wmma_multiply;
/* quad_pairs.c: mma.m8n8k4 of fp16. */
void decode_quad_pairs(Decoder *decoder, const Product *product, bool a_by_rows, bool b_by_rows);
