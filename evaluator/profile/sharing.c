#include "evaluator/profile/sharing.h"

#include <string.h>

static bool is_strong(const Op *op) {
    return op->memory.order != ORDER_WEAK && op->kind != OP_FENCE && op->kind != OP_GATE;
}

/* An atomic addition of nothing is a way to poll. */
static bool takes_ticket(const Program *program, const Op *op) {
    if (op->kind != OP_ATOMIC || !strstr(op->source->opcode, ".add")) return false;
    Reg amount = op_inputs(op)[1];
    return reg_is_writable(amount) || reg_bank(amount) == BANK_SPECIAL ||
           *(const uint32_t *)(program->constants + (amount & -BANK_COUNT));
}

static Interaction interaction_of(const Program *program, const Op *op) {
    if (op->memory.space == PTX_SHARED) return BLOCKS_INDEPENDENT;
    bool reads = op->kind == OP_ATOMIC || op->kind == OP_LOAD;
    if (!reads || !op->in_loop || !(op->feeds & (USE_LOOP | USE_MESSAGE))) return BLOCKS_COMBINE;
    return takes_ticket(program, op) ? BLOCKS_SHARE_QUEUE : BLOCKS_WAIT;
}

Sharing sharing_of(const Program *program) {
    Sharing sharing = {.senses_schedule = program->reads_active_mask};
    for (const Op *op = program->ops; op < program->ops + program->op_count; op++) {
        if (!is_strong(op)) continue;
        sharing.senses_schedule = true;
        Interaction interaction = interaction_of(program, op);
        if (interaction > sharing.blocks) sharing.blocks = interaction;
    }
    return sharing;
}
