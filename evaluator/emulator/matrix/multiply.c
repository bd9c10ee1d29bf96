/* mma.sync and wmma.mma, for fp16, bf16 and tf32 (PTX ISA, section 9.7.14). Products are summed in fp32, in an order
 * that the specification leaves open. */
#include "common/floats.h"
#include "evaluator/emulator/matrix/fragment.h"
#include "evaluator/emulator/matrix/vectors.h"

enum { FLOPS_PER_OP = 64 };

typedef struct {
    Fragment fragment;
    bool is_bfloat, is_tf32;
    uint32_t step;                                     /* from a register's first element to its second */
    uint16_t positions[FRAGMENT_MAX_REGISTERS][LANES]; /* of each register's first element, in the row-major matrix */
} Layout;

typedef struct {
    Layout result, a, b, c;
} Product;

static Layout lay_out(Decoder *decoder, FragmentRole role, MatrixShape shape, const PtxType *type) {
    Layout layout = {.fragment = fragment_describe(decoder, role, shape, type),
                     .is_bfloat = string_equals(type->name, "bf16"),
                     .is_tf32 = string_equals(type->name, "tf32"),
                     .step = role == FRAGMENT_B ? shape.n : 1};
    for (uint32_t index = 0; index < layout.fragment.registers && !decoder->failed; index++) {
        EACH_LANE(lane) {
            uint32_t line, place;
            fragment_locate(&layout.fragment, index, lane, &line, &place);
            layout.positions[index][lane] =
                (uint16_t)(role == FRAGMENT_B ? place * shape.n + line : line * layout.fragment.length + place);
        }
    }
    return layout;
}

/* Returns the registers after the fragment's. */
static const Reg *unpack(const Warp *warp, const Reg *regs, const Layout *layout, float *matrix) {
    for (uint32_t index = 0; index < layout->fragment.registers; index++) {
        const uint32_t *words = warp_narrow(warp, regs[index]);
        const uint16_t *positions = layout->positions[index];
        if (layout->fragment.type->bits == 32) {
            /* Tensor cores ignore the low 13 bits of a tf32 operand. */
            uint32_t kept = layout->is_tf32 ? ~0x1fffU : UINT32_MAX;
            EACH_LANE(lane) matrix[positions[lane]] = float_from_bits(words[lane] & kept);
            continue;
        }
        for (uint32_t half = 0; half < 2; half++) {
            float values[LANES];
            if (layout->is_bfloat)
                EACH_LANE(lane) values[lane] = float_from_bfloat(words[lane] >> 16 * half);
            else
                EACH_LANE(lane) values[lane] = float_from_half(words[lane] >> 16 * half);
            EACH_LANE(lane) matrix[positions[lane] + half * layout->step] = values[lane];
        }
    }
    return regs + layout->fragment.registers;
}

static Flow multiply(Warp *warp, const Op *op, Mask mask) {
    if (!warp_converge(warp, mask)) return FLOW_MOVED;
    const Product *product = op->detail;
    warp->surcharge += op->flops / FLOPS_PER_OP;
    float a[FRAGMENT_MAX_ELEMENTS], b[FRAGMENT_MAX_ELEMENTS], c[FRAGMENT_MAX_ELEMENTS];
    unpack(warp, unpack(warp, unpack(warp, op_inputs(op), &product->a, a), &product->b, b), &product->c, c);
    const Fragment *result = &product->result.fragment;
    warp->path->matrices->multiply(c, a, b, result->lines, result->length, product->a.fragment.length);
    for (uint32_t index = 0; index < result->registers; index++) {
        uint32_t *words = warp_narrow(warp, op->regs[index]);
        EACH_LANE(lane) {
            const float *value = &c[product->result.positions[index][lane]];
            words[lane] = result->type->bits == 32 ? float_bits(*value)
                                                   : half_from_float(value[0]) | half_from_float(value[1]) << 16;
        }
    }
    return FLOW_NEXT;
}

/* `types` are those of the result, a, b and c. */
static void emit_product(Decoder *decoder, MatrixShape shape, const PtxType *const types[4]) {
    Product *product = arena_new(&decoder->program->arena, 1, sizeof *product);
    Layout *layouts[] = {&product->result, &product->a, &product->b, &product->c};
    static const FragmentRole ROLES[] = {FRAGMENT_ACCUMULATOR, FRAGMENT_A, FRAGMENT_B, FRAGMENT_ACCUMULATOR};
    Reg regs[4 * FRAGMENT_MAX_REGISTERS];
    size_t count = 0;
    for (size_t i = 0; i < 4; i++) {
        *layouts[i] = lay_out(decoder, ROLES[i], shape, types[i]);
        for (size_t j = 0; j < layouts[i]->fragment.registers; j++)
            regs[count++] = (i ? decoder_input
                               : decoder_output)(decoder, decoder_item(decoder, decoder_operand(decoder, i), j), "b32");
    }
    size_t outputs = product->result.fragment.registers;
    Op *op = decoder_emit(decoder, OP_MULTIPLY, multiply, regs, outputs, count - outputs);
    op->detail = product;
    op->blocks = true;
    op->unit = UNIT_TENSOR;
    op->weight = (uint16_t)(shape.m * shape.n / 128);
    op->flops = (uint16_t)(2 * shape.m * shape.n * shape.k);
    op->tensor_cost = (uint16_t)(op->flops * (product->a.is_tf32 ? 2 : 1));
}

void decode_mma(Decoder *decoder) {
    if (!decoder_take(decoder, "sync") || !decoder_take(decoder, "aligned") || !decoder_take(decoder, "row") ||
        !decoder_take(decoder, "col"))
        decoder_fail(decoder, "");
    MatrixShape shape = fragment_take_shape(decoder, "m16n8k4 m16n8k8 m16n8k16");
    const PtxType *types[4];
    for (size_t i = 0; i < 4; i++) types[i] = decoder_take_type(decoder);
    if (shape.k == 4 && types[1]->bits == 16) decoder_fail(decoder, "");
    emit_product(decoder, shape, types);
}

/* The loads have put both operands in one layout, whatever they were in memory. With fp16 operands, only the types of
 * the result and of c are spelled. */
void decode_wmma_multiply(Decoder *decoder) {
    decoder_take_any(decoder, "row col");
    decoder_take_any(decoder, "row col");
    MatrixShape shape = fragment_take_shape(decoder, WMMA_SHAPES);
    const PtxType *types[4] = {decoder_take_type(decoder)};
    bool spelled = decoder->modifier_count > 1;
    for (size_t i = 1; i < 3; i++) types[i] = spelled ? decoder_take_type(decoder) : ptx_find_type("f16");
    types[3] = decoder_take_type(decoder);
    emit_product(decoder, shape, types);
}
