/* From a warp's addresses to checked bytes. Every load, store and atomic passes through here. */
#pragma once

#include "evaluator/emulator/machine.h"

#include <stdalign.h>

typedef enum {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_ATOMIC,
    ACCESS_ASYNC_ISSUE,  /* the destination of a cp.async, which may be written at any time from now */
    ACCESS_ASYNC_FINISH, /* the same bytes, when the copy has been waited for */
} AccessKind;

/* Who touches the bytes. All but a thread work behind the back of the one that sets them going. */
typedef enum {
    AGENT_THREAD,
    AGENT_GATE,   /* the copy engine, which reports to an mbarrier */
    AGENT_GROUP,  /* the copy engine, for the thread's open bulk group */
    AGENT_TENSOR, /* the tensor cores, for the warp's open group of wgmma */
} Agent;

typedef struct Access Access;

/* Moves an access's values between registers and memory. Shadow state calls it with its own of each. */
typedef void Move(const Access *access, const Banks *banks, char *base);

/* The lanes of one op that fall in one buffer, shared variable or stack. */
struct Access {
    alignas(REGISTER_ALIGNMENT) uint32_t offsets[LANES];
    Warp *warp;
    const Op *op;
    AccessKind kind;
    Agent agent;
    uint32_t issuer; /* the lane that set the copy engine going; its own lanes are only pieces of the copy */
    Gate gate;       /* for AGENT_GATE */
    uint32_t bytes;  /* for each lane */
    Move *move;      /* NULL for atomics and asynchronous copies */
    uint32_t part;   /* for `move`: which of its op's accesses this is. For a copy: how many blocks are yet to get it */

    Mask mask;
    PtxSpace space;       /* global, shared or local */
    const Buffer *buffer; /* if global */
    Block *owner;         /* if shared */
    uint64_t start;       /* the place of `base` in the buffer; 0 in the other spaces */
    char *base;           /* a lane's bytes are at base + offsets[lane] */
};

/* Where the addresses are: a register's data, or an array like it. */
typedef struct {
    const void *values;
    bool wide;
    PtxSpace space;
    int64_t displacement;
    uint32_t alignment;
    Route *route; /* optional: access_resolve notes there what it finds */
} Addresses;

/* Fills `access`, from `mask` on, for the first lane in `pending` and the others that share its window, and tells the
 * observer. The caller has set the fields before `mask`, and calls again for the lanes that remain. */
bool access_resolve(Access *access, const Addresses *addresses, Mask pending);

static inline bool access_is_to_gate(const Access *access) {
    return access->op->kind == OP_GATE || (access->op->kind == OP_BULK_COPY && access->agent == AGENT_THREAD);
}

/* The lane whose thread is behind one of an access's lanes. */
static inline uint32_t access_thread_lane(const Access *access, uint32_t lane) {
    return access->agent != AGENT_THREAD && access->op->kind == OP_BULK_COPY ? access->issuer : lane;
}

/* The addresses of an op whose first input is one, aligned to `bytes`. */
static inline Addresses access_addresses(const Warp *warp, const Op *op, uint32_t bytes) {
    Reg reg = op_inputs(op)[0];
    return (Addresses){
        warp_register(warp, reg), reg_is_wide(reg), op->memory.space, op->memory.displacement, bytes, NULL};
}

/* Zeroing `offsets` would be a tenth of a load's cost, so callers do not use an initializer. */
static inline void access_begin(Access *access, Warp *warp, const Op *op, AccessKind kind, uint32_t bytes) {
    access->warp = warp;
    access->op = op;
    access->kind = kind;
    access->agent = AGENT_THREAD;
    access->bytes = bytes;
    access->move = NULL;
}

/* Resolves and moves, until every lane in `mask` is done. */
static inline bool access_run(Access *access, const Addresses *addresses, Mask mask) {
    for (; mask; mask &= ~access->mask) {
        if (!access_resolve(access, addresses, mask)) return false;
        access->move(access, &access->warp->banks, access->base);
    }
    return true;
}
