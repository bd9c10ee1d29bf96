/* lop3, which can also say whether its result is not 0 (PTX ISA, section 9.7.8). */
#include "evaluator/emulator/arithmetic/steps.h"

void decode_logic_table(Decoder *decoder) {
    const char *combine = decoder_take_any(decoder, "and or");
    if (!combine) {
        decode_arithmetic(decoder);
        return;
    }
    const PtxOperand *results = decoder_operand(decoder, 0);
    if (!decoder_take(decoder, "b32") || results->kind != PTX_PAIR) decoder_fail(decoder, "");
    decoder_expect_operands(decoder, 6);
    Reg inputs[4];
    for (size_t i = 0; i < 4; i++) inputs[i] = decoder_source(decoder, i + 1, "b32");
    size_t first = decoder->ops.count;
    Reg value = decoder_emit_row(decoder, decoder_row(decoder, "lop3.b32"), NEW_REG, inputs);
    Reg holds = decoder_step(decoder, "setp.ne", "u32", value, decoder_constant(decoder, 0, false));
    holds = decoder_step(decoder, combine, "pred", holds, decoder_source(decoder, 5, "pred"));
    decoder_move(decoder, decoder_output(decoder, decoder_item(decoder, results, 1), "pred"), holds);
    decoder_move(decoder, decoder_output(decoder, decoder_item(decoder, results, 0), "b32"), value);
    decoder_weigh(decoder, first, 1);
}
