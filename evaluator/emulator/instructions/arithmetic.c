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

void decode_arithmetic(Decoder *decoder) {
    const char *rounding = decoder_take_any(decoder, "rn rz rm rp"), *clamp = NULL;
    const LaneRow *row = find_row(decoder);
    bool flush = false;
    if (!row) {
        flush = decoder_take(decoder, "ftz");
        clamp = decoder_take_any(decoder, "sat relu");
        row = find_row(decoder);
    }
    if (!row || !decoder->modifier_count || decoder->instruction->operand_count != 1U + row->arity) {
        decoder_fail(decoder, "");
        return;
    }
    const char *type = decoder->modifiers[decoder->modifier_count - 1];
    decoder->modifier_count = 0;

    Reg inputs[4] = {0};
    for (size_t i = 0; i < row->arity; i++) {
        inputs[i] = decoder_input(decoder, decoder_operand(decoder, i + 1), operand_type(row, i + 1, type));
        if (flush) inputs[i] = decoder_flush(decoder, type, inputs[i]);
    }
    Reg result = decoder_emit_row(decoder, row, NEW_REG, inputs);
    decoder_round(decoder, rounding);
    if (row->unit == UNIT_FP32 || row->unit == UNIT_FP64)
        decoder_last(decoder)->flops = (uint16_t)(count_flops(decoder->name) * (string_ends_with(type, "x2") ? 2 : 1));
    if (flush) result = decoder_flush(decoder, type, result);
    if (clamp) result = decoder_emit_row(decoder, decoder_row(decoder, "%s.%s", clamp, type), NEW_REG, &result);
    decoder_move(decoder, decoder_output(decoder, decoder_operand(decoder, 0), operand_type(row, 0, type)), result);
}
