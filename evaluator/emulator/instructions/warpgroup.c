/* The order of a warpgroup's products: wgmma.fence, commit_group and wait_group (PTX ISA, section 9.7.15). */
#include "evaluator/emulator/instructions/instructions.h"

void decode_wgmma(Decoder *decoder) {
    decoder_take(decoder, "sync");
    decoder_take(decoder, "aligned");
    if (decoder_take(decoder, "mma_async"))
        decode_wgmma_multiply(decoder);
    else
        decoder_take_any(decoder, "fence commit_group wait_group");
}
