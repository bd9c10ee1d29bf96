#include "evaluator/audit/shadow/roles.h"

#include <string.h>

#define ONLY(role) (1U << (role))

static bool spells(const Op *op, const char *modifier) { return strstr(op->source->opcode, modifier) != NULL; }

static bool decides(const Op *op) {
    return op->feeds & (USE_BRANCH | (op->memory.space == PTX_SHARED && op->kind == OP_LOAD ? 0 : USE_MESSAGE));
}

AccessRole role_of(const Op *op) {
    /* A plain load that only seeds a compare-and-swap loop may be stale without harm. */
    if (op->kind == OP_LOAD && (op->feeds & USE_SWAP || op->memory.order >= ORDER_ACQUIRE)) return ACCESS_POLL;
    if (op->memory.order == ORDER_WEAK) return ACCESS_PLAIN;
    if (op->kind == OP_LOAD) return decides(op) ? ACCESS_POLL : ACCESS_PEEK;
    if (op->result_used) return decides(op) ? ACCESS_POLL : ACCESS_TAKE;
    if (op->kind == OP_STORE || spells(op, ".exch")) return ACCESS_OVERWRITE;
    return spells(op, ".add") || spells(op, ".inc") || spells(op, ".dec") || spells(op, ".xor") ? ACCESS_ADD
                                                                                                : ACCESS_BOUND;
}

/* Each pair is listed once, under its first role. */
static const unsigned COMPATIBLE[ACCESS_ROLES] = {
    [ACCESS_POLL] =
        ONLY(ACCESS_POLL) | ONLY(ACCESS_TAKE) | ONLY(ACCESS_OVERWRITE) | ONLY(ACCESS_ADD) | ONLY(ACCESS_BOUND),
    [ACCESS_PEEK] = ONLY(ACCESS_BOUND),
    [ACCESS_TAKE] = ONLY(ACCESS_TAKE) | ONLY(ACCESS_BOUND),
    [ACCESS_OVERWRITE] = ONLY(ACCESS_OVERWRITE),
    [ACCESS_ADD] = ONLY(ACCESS_ADD) | ONLY(ACCESS_BOUND),
    [ACCESS_BOUND] = ONLY(ACCESS_BOUND),
};

bool roles_may_overlap(const Op *a, const Op *b, bool same_warp) {
    AccessRole first = role_of(a), second = role_of(b);
    if (first > second) return roles_may_overlap(b, a, same_warp);
    if (!(COMPATIBLE[first] & ONLY(second))) return false;
    /* A volatile access is atomic only by accident, so it gets no benefit of the doubt unless it is a spin's flag. */
    if (first == ACCESS_PEEK) return a->memory.order != ORDER_VOLATILE;
    if (a->memory.order != ORDER_VOLATILE || b->memory.order != ORDER_VOLATILE) return true;
    return first == ACCESS_POLL && (!same_warp || a->feeds & USE_LOOP);
}
