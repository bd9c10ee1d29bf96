/* wgmma.mma_async (PTX ISA, section 9.7.15). */
#include "evaluator/emulator/instructions/instructions.h"

void decode_wgmma_multiply(Decoder *decoder) { decoder_fail(decoder, ""); }
