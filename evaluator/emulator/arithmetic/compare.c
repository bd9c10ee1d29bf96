/* setp, set, selp and slct (PTX ISA, sections 9.7.6 and 9.7.7). */
#include "evaluator/emulator/arithmetic/steps.h"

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
    return decoder_step(decoder, comparison->combine, "pred", holds, decoder_source(decoder, 3, "pred"));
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
    decoder_finish(decoder, type->name, value);
}

static void set_predicates(Decoder *decoder, const Comparison *comparison) {
    const PtxOperand *results = decoder_operand(decoder, 0);
    if (results->kind == PTX_LIST) decoder_fail(decoder, "");
    Reg holds = compare(decoder, comparison, false), first = combine(decoder, comparison, holds);
    if (operand_length(results) == 2) {
        Reg second = is_pair(comparison->type) ? compare(decoder, comparison, true)
                                               : decoder_compute(decoder, "not.pred", NEW_REG, holds);
        second = combine(decoder, comparison, second);
        decoder_move(decoder, decoder_output(decoder, decoder_item(decoder, results, 1), "pred"), second);
    }
    decoder_move(decoder, decoder_output(decoder, decoder_item(decoder, results, 0), "pred"), first);
}

/* Unsigned types have a second name for each order. */
static const char *take_relation(Decoder *decoder, const PtxType *type) {
    static const char *const SYNONYMS[][2] = {{"lo", "lt"}, {"ls", "le"}, {"hi", "gt"}, {"hs", "ge"}};
    for (size_t i = 0; i < COUNT_OF(SYNONYMS) && type->class == 'u'; i++)
        if (decoder_take(decoder, SYNONYMS[i][0])) return SYNONYMS[i][1];
    return decoder_take_any(decoder,
                            type->class == 'b' ? "eq ne" : "eq ne lt le gt ge equ neu ltu leu gtu geu num nan");
}

static bool can_hold_truth(const PtxType *type, const PtxType *compared) {
    if (is_pair(compared)) return type == compared || string_among(type->name, "u32 s32");
    return string_among(type->name, "u16 s16 u32 s32 f16 bf16 f32");
}

void decode_compare(Decoder *decoder) {
    const PtxType *result_type = string_equals(decoder->name, "set") ? decoder_take_type(decoder) : NULL;
    Comparison comparison = {.type = decoder_take_type(decoder)};
    comparison.relation = take_relation(decoder, comparison.type);
    comparison.combine = decoder_take_any(decoder, "and or xor");
    comparison.flush = decoder_take(decoder, "ftz");
    if (!comparison.relation || (result_type && !can_hold_truth(result_type, comparison.type)))
        decoder_fail(decoder, "");
    decoder_expect_operands(decoder, comparison.combine ? 4 : 3);
    if (decoder->failed) return;
    for (size_t i = 0; i < 2; i++) comparison.sides[i] = decoder_source(decoder, i + 1, comparison.type->name);
    if (result_type)
        set_value(decoder, &comparison, result_type);
    else
        set_predicates(decoder, &comparison);
}

/* Whether the third input of slct is at least 0. */
static Reg sign_condition(Decoder *decoder) {
    Comparison comparison = {
        .relation = "ge", .type = decoder_take_type(decoder), .flush = decoder_take(decoder, "ftz")};
    if (!string_among(comparison.type->name, "s32 f32")) decoder_fail(decoder, "");
    comparison.sides[0] = decoder_source(decoder, 3, comparison.type->name);
    comparison.sides[1] = decoder_constant(decoder, 0, false);
    return compare(decoder, &comparison, false);
}

void decode_select(Decoder *decoder) {
    const PtxType *type = decoder_take_type(decoder);
    decoder_expect_operands(decoder, 4);
    Reg chosen = decoder_source(decoder, 1, type->name), other = decoder_source(decoder, 2, type->name);
    Reg condition = string_equals(decoder->name, "slct") ? sign_condition(decoder) : decoder_source(decoder, 3, "pred");
    Reg result = decoder_step(decoder, "selp", type->bits == 64 ? "b64" : "b32", chosen, other, condition);
    decoder_finish(decoder, type->name, result);
}
