/* add, sub and mad with a carry in, out, or both (PTX ISA, section 9.7.2).
 *
 * A GPU subtracts by adding the complement, so its flag is set where there was no borrow. That shows only in a chain
 * that mixes additions with subtractions, and there this follows the GPU. */
#include "evaluator/emulator/arithmetic/steps.h"

/* A function's carry flag is one register: the one that it was last kept in. */
static Reg carry_flag(Decoder *decoder) {
    const LaneRow *keep = decoder_row(decoder, "keep.carry");
    for (size_t i = decoder->ops.count; i-- > decoder->routine->entry;)
        if (decoder->ops.items[i].detail == keep) return decoder->ops.items[i].regs[0];
    return decoder_temporary(decoder, false);
}

void decode_carry(Decoder *decoder) {
    bool reads = string_ends_with(decoder->name, "c"), writes = !reads || decoder_take(decoder, "cc");
    bool subtracts = string_starts_with(decoder->name, "sub"), multiplies = string_starts_with(decoder->name, "mad");
    const char *half = multiplies ? decoder_take_any(decoder, "lo hi") : NULL;
    const char *type = decoder_take_any(decoder, "u32 s32 u64 s64");
    if (!type || (multiplies && !half)) {
        decoder_fail(decoder, "");
        return;
    }
    decoder_expect_operands(decoder, 3 + multiplies);
    const char *bits = string_ends_with(type, "64") ? "b64" : "b32";
    Reg a = decoder_source(decoder, 1, type), b = decoder_source(decoder, 2, type), flag = carry_flag(decoder);
    if (multiplies) {
        a = decoder_step(decoder, string_equals(half, "lo") ? "mul.lo" : "mul.hi", type, a, b);
        b = decoder_source(decoder, 3, type);
    } else if (subtracts) {
        b = decoder_step(decoder, "not", bits, b);
        decoder_last(decoder)->weight = 0;
    }
    Reg carry_in = reads ? flag : decoder_constant(decoder, subtracts, false);
    Reg carry_out = writes ? decoder_step(decoder, "carry", bits, a, b, carry_in) : flag;
    decoder_finish(decoder, type, decoder_step(decoder, "addc", bits, a, b, carry_in));
    decoder_compute(decoder, "keep.carry", flag, carry_out);
}
