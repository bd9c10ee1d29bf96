/* setp, set and selp (PTX ISA, sections 9.7.6 and 9.7.7). */
#include "evaluator/emulator/instructions/instructions.h"

#include <stdio.h>
#include <string.h>

static bool is_pair(const PtxType *type) { return string_ends_with(type->name, "x2"); }

/* The type of one value: "f16" for "f16x2", and "u32" for "b32". */
static void scalar_name(const PtxType *type, char name[static 8]) {
    snprintf(name, 8, "%.*s", (int)strcspn(type->name, "x"), type->name);
    if (type->class == 'b') name[0] = 'u';
}

typedef struct {
    const char *relation, *combine;
    const PtxType *type;
    bool flush;
    Reg sides[2];
} Comparison;

static Reg compare(Decoder *decoder, const Comparison *comparison, bool upper) {
    char scalar[8];
    scalar_name(comparison->type, scalar);
    Reg sides[4] = {comparison->sides[0], comparison->sides[1]};
    for (size_t i = 0; i < 2; i++) {
        if (upper) sides[i] = decoder_compute(decoder, "high.b32", NEW_REG, sides[i]);
        if (comparison->flush) sides[i] = decoder_flush(decoder, scalar, sides[i]);
    }
    return decoder_emit_row(decoder, decoder_row(decoder, "setp.%s.%s", comparison->relation, scalar), NEW_REG, sides);
}

static Reg combine(Decoder *decoder, const Comparison *comparison, Reg holds) {
    if (!comparison->combine) return holds;
    Reg inputs[4] = {holds, decoder_input(decoder, decoder_operand(decoder, 3), "pred")};
    return decoder_emit_row(decoder, decoder_row(decoder, "%s.pred", comparison->combine), NEW_REG, inputs);
}

static uint32_t truth_bits(const PtxType *type, bool half_each) {
    if (type->class != 'f') return half_each || type->bits == 16 ? 0xffff : UINT32_MAX;
    return string_equals(type->name, "f32") ? 0x3f800000 : string_starts_with(type->name, "bf16") ? 0x3f80 : 0x3c00;
}

static void set_value(Decoder *decoder, const Comparison *comparison, const PtxType *type) {
    bool pair = is_pair(comparison->type);
    Reg truth = decoder_constant(decoder, truth_bits(type, pair), false), halves[2];
    for (size_t i = 0; i <= pair; i++)
        halves[i] = decoder_compute(decoder, "and.b32", NEW_REG,
                                    combine(decoder, comparison, compare(decoder, comparison, i)), truth);
    Reg value = pair ? decoder_compute(decoder, "join.b32", NEW_REG, halves[0], halves[1]) : halves[0];
    decoder_move(decoder, decoder_output(decoder, decoder_operand(decoder, 0), type->name), value);
}

static void set_predicates(Decoder *decoder, const Comparison *comparison) {
    const PtxOperand *results = decoder_operand(decoder, 0);
    Reg holds = compare(decoder, comparison, false), first = combine(decoder, comparison, holds);
    if (operand_length(results) == 2) {
        Reg second = is_pair(comparison->type) ? compare(decoder, comparison, true)
                                               : decoder_compute(decoder, "not.pred", NEW_REG, holds);
        second = combine(decoder, comparison, second);
        decoder_move(decoder, decoder_output(decoder, decoder_item(decoder, results, 1), "pred"), second);
    }
    decoder_move(decoder, decoder_output(decoder, decoder_item(decoder, results, 0), "pred"), first);
}

void decode_compare(Decoder *decoder) {
    Comparison comparison = {
        .relation = decoder_take_any(decoder, "eq ne lt le gt ge lo ls hi hs equ neu ltu leu gtu geu num nan")};
    comparison.combine = decoder_take_any(decoder, "and or xor");
    comparison.flush = decoder_take(decoder, "ftz");
    const PtxType *result_type = string_equals(decoder->name, "set") ? decoder_take_type(decoder) : NULL;
    comparison.type = decoder_take_type(decoder);
    for (size_t i = 0; i < 2; i++)
        comparison.sides[i] = decoder_input(decoder, decoder_operand(decoder, i + 1), comparison.type->name);
    if (!comparison.relation)
        decoder_fail(decoder, "");
    else if (result_type)
        set_value(decoder, &comparison, result_type);
    else
        set_predicates(decoder, &comparison);
}

void decode_select(Decoder *decoder) {
    const PtxType *type = decoder_take_type(decoder);
    Reg chosen = decoder_input(decoder, decoder_operand(decoder, 1), type->name);
    Reg other = decoder_input(decoder, decoder_operand(decoder, 2), type->name);
    Reg condition = decoder_input(decoder, decoder_operand(decoder, 3), "pred");
    decoder_compute(decoder, type->bits == 64 ? "selp.b64" : "selp.b32",
                    decoder_output(decoder, decoder_operand(decoder, 0), type->name), chosen, other, condition);
}
