/* cvta and isspacep (PTX ISA, section 9.7.9). */
#include "evaluator/emulator/instructions/instructions.h"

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
