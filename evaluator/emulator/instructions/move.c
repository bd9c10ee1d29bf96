/* mov, cvta and isspacep (PTX ISA, section 9.7.9). */
#include "evaluator/emulator/instructions/instructions.h"

static const char *bits_type(int bits) { return bits == 64 ? "b64" : bits == 32 ? "b32" : bits == 16 ? "b16" : "b8"; }

static Reg pack(Decoder *decoder, const PtxOperand *items, size_t count, int bits) {
    if (count == 1) return decoder_input(decoder, items, bits_type(bits));
    Reg halves[4] = {pack(decoder, items, count / 2, bits / 2)};
    halves[1] = pack(decoder, items + count / 2, count / 2, bits / 2);
    return decoder_emit_row(decoder, decoder_row(decoder, "join.%s", bits_type(bits)), NEW_REG, halves);
}

static void unpack(Decoder *decoder, const PtxOperand *items, size_t count, int bits, Reg value) {
    for (size_t half = 0; half < 2; half++) {
        const PtxOperand *part = items + half * count / 2;
        const LaneRow *row = decoder_row(decoder, "%s.%s", half ? "high" : "low", bits_type(bits));
        if (count > 2)
            unpack(decoder, part, count / 2, bits / 2, decoder_emit_row(decoder, row, NEW_REG, &value));
        else if (part->kind != PTX_NONE)
            decoder_emit_row(decoder, row, decoder_output(decoder, part, bits_type(bits / 2)), &value);
    }
}

void decode_move(Decoder *decoder) {
    const PtxType *type = decoder_take_type(decoder);
    const PtxOperand *to = decoder_operand(decoder, 0), *from = decoder_operand(decoder, 1);
    size_t parts = operand_length(to) * operand_length(from);
    bool both_vectors = operand_length(to) > 1 && operand_length(from) > 1;
    if (both_vectors || (parts != 1 && ((parts != 2 && parts != 4) || type->bits < 8 * (int)parts))) {
        decoder_fail(decoder, "");
    } else if (operand_length(to) > 1) {
        unpack(decoder, to->items, parts, type->bits, decoder_input(decoder, from, type->name));
    } else {
        Reg value = parts > 1 ? pack(decoder, from->items, parts, type->bits)
                              : decoder_input(decoder, decoder_item(decoder, from, 0), type->name);
        decoder_move(decoder, decoder_output(decoder, to, type->name), value);
    }
}

/* Global, constant and parameter addresses are generic already. */
static uint32_t window_of(PtxSpace space) {
    return space == PTX_SHARED ? BUFFER_SHARED : space == PTX_LOCAL ? BUFFER_LOCAL : 0;
}

void decode_convert_address(Decoder *decoder) {
    bool to_space = decoder_take(decoder, "to");
    uint32_t window = window_of(decoder_take_space(decoder));
    if (decoder_take_type(decoder)->bits != 64) decoder_fail(decoder, "");
    Reg address = decoder_input(decoder, decoder_operand(decoder, 1), "u64");
    if (window) {
        Reg origin = decoder_constant(decoder, address_make(window, 0), true);
        address = decoder_compute(decoder, to_space ? "sub.s64" : "add.s64", NEW_REG, address, origin);
        decoder_last(decoder)->weight = 0;
    }
    decoder_move(decoder, decoder_output(decoder, decoder_operand(decoder, 0), "u64"), address);
}

static Flow is_space(Warp *warp, const Op *op, Mask mask) {
    EACH_LANE_IN(lane, mask) {
        uint32_t buffer = address_buffer(warp_read(warp, op->regs[1], lane));
        uint32_t window = buffer == BUFFER_SHARED || buffer == BUFFER_LOCAL ? buffer : 0;
        warp_write(warp, op->regs[0], lane, window == (uint32_t)op->variant ? UINT32_MAX : 0);
    }
    return FLOW_NEXT;
}

void decode_is_space(Decoder *decoder) {
    PtxSpace space = decoder_take_space(decoder);
    if (space != PTX_GLOBAL && !window_of(space)) decoder_fail(decoder, "");
    Reg regs[2] = {decoder_output(decoder, decoder_operand(decoder, 0), "pred")};
    regs[1] = decoder_input(decoder, decoder_operand(decoder, 1), "u64");
    decoder_emit(decoder, OP_READ, is_space, regs, 1, 1)->variant = (int)window_of(space);
}
