/* mov (PTX ISA, section 9.7.9). */
#include "evaluator/emulator/arithmetic/steps.h"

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

/* mov.v2 and mov.v4 read every element before they write any. */
static void move_vector(Decoder *decoder, const PtxType *type, size_t count) {
    const PtxOperand *to = decoder_operand(decoder, 0), *from = decoder_operand(decoder, 1);
    if (operand_length(to) != count || operand_length(from) != count) decoder_fail(decoder, "");
    Reg values[4];
    for (size_t i = 0; i < count; i++)
        values[i] = decoder_step(decoder, "mov", type->bits == 64 ? "b64" : "b32",
                                 decoder_input(decoder, decoder_item(decoder, from, i), type->name));
    for (size_t i = 0; i < count; i++)
        decoder_move(decoder, decoder_output(decoder, decoder_item(decoder, to, i), type->name), values[i]);
}

/* The parser gives a 128-bit register as its two halves. The other operand may have four quarters instead. */
static void move_128(Decoder *decoder) {
    const PtxOperand *to = decoder_operand(decoder, 0), *from = decoder_operand(decoder, 1);
    bool unpacks = operand_length(to) == 4 && operand_length(from) == 2;
    bool packs = operand_length(to) == 2 && operand_length(from) == 4;
    if (!packs && !unpacks) move_vector(decoder, ptx_find_type("b64"), 2);
    for (size_t i = 0; unpacks && i < 2; i++)
        unpack(decoder, to->items + 2 * i, 2, 64, decoder_input(decoder, from->items + i, "b64"));
    for (size_t i = 0; packs && i < 2; i++)
        decoder_move(decoder, decoder_output(decoder, to->items + i, "b64"), pack(decoder, from->items + 2 * i, 2, 64));
}

void decode_move(Decoder *decoder) {
    decoder_expect_operands(decoder, 2);
    if (decoder_take(decoder, "b128")) {
        move_128(decoder);
        return;
    }
    const PtxType *type = decoder_take_type(decoder);
    const char *vector = decoder_take_any(decoder, "v2 v4");
    if (vector) {
        move_vector(decoder, type, string_equals(vector, "v2") ? 2 : 4);
        return;
    }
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
