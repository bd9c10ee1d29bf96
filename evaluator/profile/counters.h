/* What blocks do, counted as the emulator runs them. */
#pragma once

#include "common/map.h"
#include "evaluator/compile/binary.h"
#include "evaluator/emulator/observer.h"

/* Sums over blocks. They are doubles so that a sample can be scaled to a whole launch. */
typedef enum {
    COUNT_ISSUED, /* machine instructions, for whole warps */
    COUNT_INT,    /* the part of those in each pipe */
    COUNT_FP32,
    COUNT_FP64,
    COUNT_SPECIAL,
    COUNT_TENSOR_FLOPS,  /* at the fp16 rate */
    COUNT_FLOPS,         /* additions and multiplications of floats, by active lanes and tensor cores */
    COUNT_SHARED_CYCLES, /* passes through the 32 banks; shuffles too */
    COUNT_SHARED_IDEAL,  /* the same, were there no conflicts */
    COUNT_L1_CYCLES,     /* passes of global and local accesses */
    COUNT_SECTORS,       /* of 32 bytes, that global requests touch */
    COUNT_SECTORS_IDEAL, /* the same, were each request contiguous */
    COUNT_LOADS,         /* global requests of warps, but for atomics and bulk copies; and the sectors of those */
    COUNT_LOAD_SECTORS,
    COUNT_STORES,
    COUNT_STORE_SECTORS,
    COUNT_L2_SECTORS,   /* reads that miss L1, and all writes */
    COUNT_HOT_ATOMICS,  /* on the global address that most blocks update */
    COUNT_CHAIN_CYCLES, /* how long a block would take with an SM to itself and no limit on throughput */
    COUNT_KINDS,
} CountKind;

/* The distinct bytes of a buffer that blocks touch, summed over the blocks. */
typedef struct {
    uint32_t buffer;
    uint64_t size;
    double read, written;
    double read_again; /* besides: after they had left L2 */
} Footprint;

typedef struct {
    Observer observer;
    double counts[COUNT_KINDS];
    LIST(Footprint) footprints;
    uint64_t blocks;
    double longest_chain;
    double l1_reach, l2_reach; /* a resident warp's share of each cache, in sectors */
    double resident_bytes;     /* a buffer this small stays in each SM's L1 from one block to the next */
    Map atomics;               /* from an address to its updates and its last block */
} Counters;

/* The caller attaches `observer` to an emulator, and calls counters_free. */
void counters_init(Counters *counters, const Hardware *hardware, const Launch *launch, const Resources *resources);
void counters_free(Counters *counters);

/* Makes the counts those of `blocks` blocks like the ones counted. */
void counters_scale(Counters *counters, uint64_t blocks);
