/* mma.m8n8k4 of fp16, which has Volta's layout (PTX ISA, section 9.7.14.5.1): lanes 4q to 4q + 3 and the four that are
 * 16 on make a product of their own. */
#include "common/floats.h"
#include "evaluator/emulator/matrix/forms.h"

enum { SIDE = 8, DEPTH = 4, PAIRS = 4, FACTOR_REGISTERS = 2 };

typedef struct {
    Spread *spread;
    Element d, c;
    bool a_across, b_across; /* a lane holds one place of four lines, not a whole line */
} QuadPairs;

typedef float Matrices[PAIRS][SIDE][SIDE];

/* For a shadow, an undefined element reads as NaN, and so spoils whatever it meets. */
static float read_element(const Banks *banks, const Reg *regs, Element element, uint32_t lane, uint32_t i,
                          bool shadow) {
    bool packed = element == ELEMENT_F16;
    uint32_t word = ((const uint32_t *)reg_data(banks, regs[packed ? i / 2 : i]))[lane];
    if (packed) word = word >> i % 2 * 16 & 0xffff;
    if (shadow && word) word = UINT32_MAX;
    return packed ? float_from_half(word) : float_from_bits(word);
}

static void read_factor(const Banks *banks, const Reg *regs, bool across, bool shadow, Matrices lines) {
    EACH_LANE(lane)
        for (uint32_t i = 0; i < DEPTH; i++)
            lines[lane / 4 % PAIRS][lane / 16 * 4 + (across ? i : lane % 4)][across ? lane % 4 : i] =
                read_element(banks, regs, ELEMENT_F16, lane, i, shadow);
}

static float *locate_sum(Matrices sums, Element element, uint32_t lane, uint32_t i) {
    if (element == ELEMENT_F16) return &sums[lane / 4 % PAIRS][lane / 16 * 4 + lane % 4][i];
    return &sums[lane / 4 % PAIRS][lane / 16 * 4 + (i & 2) + (lane & 1)][(i & 5) + (lane & 2)];
}

static void multiply(const Op *op, const Banks *banks, bool shadow) {
    const QuadPairs *form = op->detail;
    const Reg *a_regs = op_inputs(op), *b_regs = a_regs + FACTOR_REGISTERS, *c_regs = b_regs + FACTOR_REGISTERS;
    Matrices a, b, sums = {0};
    read_factor(banks, a_regs, form->a_across, shadow, a);
    read_factor(banks, b_regs, form->b_across, shadow, b);
    for (size_t pair = 0; pair < PAIRS; pair++)
        for (size_t row = 0; row < SIDE; row++)
            for (size_t column = 0; column < SIDE; column++)
                for (size_t k = 0; k < DEPTH; k++) sums[pair][row][column] += a[pair][row][k] * b[pair][column][k];
    EACH_LANE(lane)
        for (uint32_t i = 0; i < SIDE; i++)
            *locate_sum(sums, form->c, lane, i) += read_element(banks, c_regs, form->c, lane, i, shadow);
    EACH_LANE(lane) {
        for (uint32_t i = 0; i < SIDE; i++) {
            float sum = *locate_sum(sums, form->d, lane, i);
            bool packed = form->d == ELEMENT_F16;
            uint32_t bits = shadow ? -(uint32_t)(sum != 0) : packed ? half_from_float(sum) : float_bits(sum);
            uint32_t *word = (uint32_t *)reg_data(banks, op->regs[packed ? i / 2 : i]) + lane;
            *word = packed && i % 2 ? (*word & 0xffff) | bits << 16 : bits;
        }
    }
}

static Flow execute(Warp *warp, const Op *op, Mask mask) {
    if (!warp_converge(warp, mask)) return FLOW_MOVED;
    /* Element by element, it is some 32 times slower than the vector paths. */
    warp->surcharge += 32 * op->flops / FLOPS_PER_OP;
    multiply(op, &warp->banks, false);
    return FLOW_NEXT;
}

static void spread(__attribute__((unused)) const Warp *warp, const Op *op, const Banks *registers,
                   __attribute__((unused)) const char *shared) {
    multiply(op, registers, true);
}

void decode_quad_pairs(Decoder *decoder, const Product *product, bool a_by_rows, bool b_by_rows) {
    QuadPairs form = {spread, product->d, product->c, !a_by_rows, b_by_rows};
    Reg regs[2 * SIDE + 2 * FACTOR_REGISTERS];
    size_t outputs = form.d == ELEMENT_F16 ? SIDE / 2 : SIDE;
    Reg *end = form_outputs(decoder, decoder_operand(decoder, 0), outputs, form.d, regs);
    for (size_t i = 1; i <= 2; i++)
        end = form_inputs(decoder, decoder_operand(decoder, i), FACTOR_REGISTERS, ELEMENT_F16, end);
    end = form_inputs(decoder, decoder_operand(decoder, 3), form.c == ELEMENT_F16 ? SIDE / 2 : SIDE, form.c, end);
    Op *op = decoder_emit(decoder, OP_MULTIPLY, execute, regs, outputs, (size_t)(end - regs) - outputs);
    op->detail = arena_copy(&decoder->program->arena, &form, sizeof form);
    op->weight = (uint16_t)(outputs / 2);
    form_charge(op, (Shape){PAIRS * SIDE, SIDE, DEPTH}, ELEMENT_F16, false);
}
