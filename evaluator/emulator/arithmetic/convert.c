/* cvt (PTX ISA, section 9.7.9), as a chain of simple steps: widen the source to 32 bits or more, cross between integer
 * and float there, then narrow. */
#include "evaluator/emulator/instructions/instructions.h"

typedef struct {
    const PtxType *to, *from;
    const char *rounding, *integral;
    bool flush, saturate, rectify;
} Conversion;

static bool is_float(const PtxType *type) { return type->class == 'f'; }

/* The type that a value of this one is computed in. */
static const PtxType *working_type(const PtxType *type) {
    if (type->bits == 64) return type;
    return ptx_find_type(is_float(type) ? "f32" : type->class == 's' ? "s32" : "u32");
}

static Reg step(Decoder *decoder, const char *name, const PtxType *type, Reg value) {
    return decoder_emit_row(decoder, decoder_row(decoder, "%s.%s", name, type->name), NEW_REG, &value);
}

static Reg cross(Decoder *decoder, const PtxType *to, const PtxType *from, Reg value) {
    return decoder_emit_row(decoder, decoder_row(decoder, "cvt.%s.%s", to->name, from->name), NEW_REG, &value);
}

static Reg widen(Decoder *decoder, const Conversion *conversion, Reg value) {
    const PtxType *from = conversion->from;
    if (conversion->flush && string_equals(from->name, "f32")) return decoder_flush(decoder, "f32", value);
    if (from->bits >= 32) return value;
    return is_float(from) ? cross(decoder, working_type(from), from, value) : step(decoder, "extend", from, value);
}

static Reg clamp(Decoder *decoder, const PtxType *to, const PtxType *from, Reg value) {
    uint64_t most = UINT64_MAX >> (64 - to->bits + (to->class == 's')), least = to->class == 's' ? ~most : 0;
    Reg inputs[4] = {value, decoder_constant(decoder, least, from->bits == 64)};
    if (from->class == 's' && (to->class != 's' || to->bits < from->bits))
        inputs[0] = decoder_emit_row(decoder, decoder_row(decoder, "max.%s", from->name), NEW_REG, inputs);
    if (most >= UINT64_MAX >> (64 - from->bits + (from->class == 's'))) return inputs[0];
    inputs[1] = decoder_constant(decoder, most, from->bits == 64);
    return decoder_emit_row(decoder, decoder_row(decoder, "min.%s", from->name), NEW_REG, inputs);
}

static Reg to_integer(Decoder *decoder, const Conversion *conversion, Reg value) {
    const PtxType *to = conversion->to, *now = working_type(conversion->from);
    if (is_float(now)) {
        value = cross(decoder, working_type(to), now, value);
        now = working_type(to);
    }
    if (conversion->saturate || is_float(conversion->from)) value = clamp(decoder, to, now, value);
    if (to->bits == 64) return now->bits == 64 ? value : step(decoder, "widen", now, value);
    if (now->bits == 64) value = decoder_compute(decoder, "low.b64", NEW_REG, value);
    return to->bits == 32 ? value : decoder_compute(decoder, to->bits == 8 ? "low.b16" : "low.b32", NEW_REG, value);
}

static Reg to_float(Decoder *decoder, const Conversion *conversion, Reg value) {
    const PtxType *to = conversion->to, *now = working_type(conversion->from), *working = working_type(to);
    if (to != working && now != working) {
        if (!is_float(now)) value = cross(decoder, ptx_find_type("f64"), now, value);
        value = decoder_compute(decoder, "odd.f64", NEW_REG, value);
    } else if (now != working) {
        value = cross(decoder, working, now, value);
        decoder_round(decoder, conversion->rounding);
    }
    if (conversion->saturate) value = step(decoder, "sat", working, value);
    if (conversion->rectify) value = step(decoder, "relu", working, value);
    if (to == working) return conversion->flush && to->bits == 32 ? decoder_flush(decoder, "f32", value) : value;
    const char *rounding = conversion->rounding ? conversion->rounding : "rn";
    return decoder_emit_row(decoder, decoder_row(decoder, "cvt.%s.%s.f32", rounding, to->name), NEW_REG, &value);
}

static Reg convert(Decoder *decoder, const Conversion *conversion, size_t operand) {
    Reg value =
        widen(decoder, conversion, decoder_input(decoder, decoder_operand(decoder, operand), conversion->from->name));
    /* Conversion to an integer truncates by itself. */
    if (conversion->integral && (is_float(conversion->to) || !string_equals(conversion->integral, "rzi"))) {
        value = step(decoder, conversion->integral, working_type(conversion->from), value);
        decoder_last(decoder)->weight = is_float(conversion->to);
    }
    return (is_float(conversion->to) ? to_float : to_integer)(decoder, conversion, value);
}

void decode_convert(Decoder *decoder) {
    Conversion conversion = {.rounding = decoder_take_any(decoder, "rn rna rz rm rp")};
    conversion.integral = decoder_take_any(decoder, "rni rzi rmi rpi");
    conversion.flush = decoder_take(decoder, "ftz");
    conversion.saturate = decoder_take(decoder, "sat");
    conversion.rectify = decoder_take(decoder, "relu");
    const PtxType *to = conversion.to = decoder_take_type(decoder);
    conversion.from = decoder_take_type(decoder);
    if (string_ends_with(conversion.from->name, "x2") || to->class == 'p' || conversion.from->class == 'p')
        decoder_fail(decoder, "");
    if (decoder->failed) return;
    Reg value;
    if (string_ends_with(to->name, "x2")) {
        conversion.to = ptx_find_type(to->name[0] == 'b' ? "bf16" : "f16");
        Reg upper = convert(decoder, &conversion, 1);
        decoder_last(decoder)->weight = 0;
        value = decoder_compute(decoder, "join.b32", NEW_REG, convert(decoder, &conversion, 2), upper);
        decoder_last(decoder)->weight = 0;
    } else {
        value = convert(decoder, &conversion, 1);
    }
    decoder_move(decoder, decoder_output(decoder, decoder_operand(decoder, 0), to->name), value);
}
