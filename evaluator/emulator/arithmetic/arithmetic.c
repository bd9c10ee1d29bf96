/* Instructions that are a row of lanes/, with their modifiers for rounding, flushing and clamping taken off. */
#include "evaluator/emulator/instructions/instructions.h"

static const LaneRow *find_row(Decoder *decoder) {
    Text spelling = {0};
    text_append(&spelling, decoder->name);
    for (size_t i = 0; i < decoder->modifier_count; i++) text_printf(&spelling, ".%s", decoder->modifiers[i]);
    const LaneRow *row = decoder_row(decoder, "%s", spelling.data);
    text_free(&spelling);
    return row;
}

static int count_flops(const char *name) {
    return string_among(name, "fma mad") ? 2 : string_among(name, "add sub mul");
}

/* A bitwise row on 32 bits serves predicates and 16-bit values too. */
static const char *operand_type(const LaneRow *row, size_t operand, const char *spelled) {
    return string_among(spelled, "pred b16") && string_equals(row->types[1], "u32") ? spelled : row->types[operand];
}

Reg decoder_flush(Decoder *decoder, const char *type, Reg value) {
    return decoder_emit_row(decoder, decoder_row(decoder, "ftz.%s", type), NEW_REG, &value);
}

/* A function's carry flag is one register: the one that it was last kept in. */
static Reg carry_flag(Decoder *decoder) {
    const LaneRow *keep = decoder_row(decoder, "keep.carry");
    for (size_t i = decoder->ops.count; i-- > decoder->routine->entry;)
        if (decoder->ops.items[i].detail == keep) return decoder->ops.items[i].regs[0];
    return decoder_temporary(decoder, false);
}

/* add, sub and mad with a carry in, out, or both (PTX ISA, section 9.7.2). */
void decode_carry(Decoder *decoder) {
    bool reads = string_ends_with(decoder->name, "c"), writes = decoder_take(decoder, "cc") || !reads;
    bool subtracts = string_starts_with(decoder->name, "sub");
    const char *half = decoder_take_any(decoder, "lo hi");
    const PtxType *type = decoder_take_type(decoder);
    Reg inputs[4] = {0}, flag = carry_flag(decoder);
    for (size_t i = 0; i < 2; i++) inputs[i] = decoder_input(decoder, decoder_operand(decoder, i + 1), type->name);
    if (half) {
        inputs[0] = decoder_emit_row(decoder, decoder_row(decoder, "mul.%s.%s", half, type->name), NEW_REG, inputs);
        inputs[1] = decoder_input(decoder, decoder_operand(decoder, 3), type->name);
    }
    inputs[2] = reads ? flag : decoder_constant(decoder, 0, false);
    const LaneRow *sum = decoder_row(decoder, "%s.b%d", subtracts ? "subc" : "addc", type->bits);
    const LaneRow *overflow = decoder_row(decoder, "%s.b%d", subtracts ? "borrow" : "carry", type->bits);
    Reg carry = writes ? decoder_emit_row(decoder, overflow, NEW_REG, inputs) : flag;
    decoder_emit_row(decoder, sum, decoder_output(decoder, decoder_operand(decoder, 0), type->name), inputs);
    decoder_compute(decoder, "keep.carry", flag, carry);
}

void decode_arithmetic(Decoder *decoder) {
    if (string_among(decoder->name, "add sub mad") && decoder_take(decoder, "cc")) {
        decode_carry(decoder);
        return;
    }
    const char *rounding = decoder_take_any(decoder, "rn rz rm rp"), *clamp = NULL;
    const LaneRow *row = find_row(decoder);
    bool flush = false;
    if (!row) {
        flush = decoder_take(decoder, "ftz");
        clamp = decoder_take_any(decoder, "sat relu");
        row = find_row(decoder);
    }
    /* From sm_100, these may take a third value. */
    bool chained = decoder->instruction->operand_count == 4 && string_among(decoder->name, "min max");
    if (!row || !decoder->modifier_count || decoder->instruction->operand_count != 1U + row->arity + chained) {
        decoder_fail(decoder, "");
        return;
    }
    const char *type = decoder->modifiers[decoder->modifier_count - 1];
    decoder->modifier_count = 0;

    Reg inputs[4] = {0};
    for (size_t i = 0; i + 1 < decoder->instruction->operand_count; i++) {
        const char *input_type = operand_type(row, chained ? 1 : i + 1, type);
        inputs[i] = decoder_input(decoder, decoder_operand(decoder, i + 1), input_type);
        if (flush) inputs[i] = decoder_flush(decoder, type, inputs[i]);
    }
    if (chained) inputs[1] = decoder_emit_row(decoder, row, NEW_REG, inputs + 1);
    Reg result = decoder_emit_row(decoder, row, NEW_REG, inputs);
    decoder_round(decoder, rounding);
    if (row->unit == UNIT_FP32 || row->unit == UNIT_FP64)
        decoder_last(decoder)->flops = (uint16_t)(count_flops(decoder->name) * (string_ends_with(type, "x2") ? 2 : 1));
    if (flush) result = decoder_flush(decoder, type, result);
    if (clamp) result = decoder_emit_row(decoder, decoder_row(decoder, "%s.%s", clamp, type), NEW_REG, &result);
    decoder_move(decoder, decoder_output(decoder, decoder_operand(decoder, 0), operand_type(row, 0, type)), result);
}
