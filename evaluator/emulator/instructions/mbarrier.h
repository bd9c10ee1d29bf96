/* What the asynchronous copies need of mbarriers. A function that returns false has filled the block's fault. */
#pragma once

#include "evaluator/emulator/decode/decoder.h"

/* The mbarrier at a shared address, which one lane's copy will report to. */
bool mbarrier_find(Warp *warp, const Op *op, uint32_t lane, uint32_t address, Gate *gate);
bool mbarrier_complete_bytes(Warp *warp, const Op *op, uint32_t lane, Gate gate, uint32_t bytes);

/* If the instruction is st.async or red.async, makes its last op report to its mbarrier. */
void mbarrier_decode_report(Decoder *decoder);

/* cp.async.mbarrier.arrive, and what it needs of async_copy.c: to land all that the lanes have in flight. */
Decode decode_copy_arrival;
bool async_copy_land_at(Warp *warp, Mask mask, Gate gate);
