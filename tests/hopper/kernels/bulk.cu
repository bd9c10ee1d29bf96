// Three copies of different sizes complete one phase, and the next phase uses the slots again.
KERNEL(loads) {
    __shared__ __align__(16) int slots[128];
    BARRIER(bar, 1);
    for (int round = 0; round < 2; round++) {
        const int* from = in + 1000 * round;
        if (t == 0) {
            u64 policy;
            asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
            PTX("cp.async.bulk.prefetch.L2.global [%0], 512;", "l"(from));
            LOAD(AT(slots), from, 16, bar);
            ARRIVE_EXPECTING(bar, 512);
            LOAD(AT(slots + 4), from + 4, 48, bar);
            PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint [%0], [%1], 448, [%2], %3;", "r"(AT(slots + 16)), "l"(from + 16), "r"(bar), "l"(policy));
        }
        WAIT(bar, round);
        out[128 * round + t] = slots[t];
        __syncthreads();
    }
}

// Every lane copies a row of its own, in and then out.
KERNEL(rows) {
    __shared__ __align__(16) int slots[32][8];
    BARRIER(bar, 32);
    ARRIVE_EXPECTING(bar, 32);
    LOAD(AT(slots[t]), in + 8 * t, 32, bar);
    WAIT(bar, 0);
    STORE(out + 8 * t, AT(slots[31 - t]), 32);
    COMMIT();
    WAIT_READ(0);
}

// Two slots in turn: all but the latest group have been read.
KERNEL(stores) {
    __shared__ __align__(16) int slots[2][64];
    for (int turn = 0; turn < 5; turn++) {
        if (t == 0) WAIT_READ(1);
        __syncthreads();
        slots[turn % 2][t] = 3 * (64 * turn + t);
        PROXY_FENCE();
        __syncthreads();
        if (t == 0) STORE(out + 64 * turn, AT(slots[turn % 2]), 256);
        if (t == 0) COMMIT();
    }
    if (t == 0) WAIT_WRITTEN(0);
    __syncthreads();
    out[320 + t] = out[256 + t] + 3 * 64;
}

KERNEL(to_the_next_block) {
    __shared__ __align__(16) int sent[32], received[32];
    BARRIER(bar, 1);
    sent[t] = in[32 * RANK + t];
    PROXY_FENCE();
    CLUSTER_SYNC();
    if (t == 0) ARRIVE_EXPECTING(bar, 128);
    if (t == 0) SEND(REMOTE(AT(received), (RANK + 1) % 4), AT(sent), 128, REMOTE(bar, (RANK + 1) % 4));
    WAIT(bar, 0);
    out[32 * RANK + t] = received[t];
    CLUSTER_SYNC();
}

// Block 2 loads for the three others, and keeps its own values.
KERNEL(to_several_blocks) {
    __shared__ __align__(16) int slots[32];
    BARRIER(bar, 1);
    slots[t] = -1;
    PROXY_FENCE();
    CLUSTER_SYNC();
    if (t == 0) ARRIVE_EXPECTING(bar, RANK == 2 ? 0 : 128);
    if (t == 0 && RANK == 2) MULTICAST(AT(slots), in + 100, 128, bar, 0b1011);
    WAIT(bar, 0);
    out[32 * RANK + t] = slots[t];
    CLUSTER_SYNC();
}

// Each reduction has 16 words of `out`, which start as in[0..15] and take in[16..31].
#define REDUCE(form) PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group." form " [%0], [%1], 64;", "l"(out + 16 * done++), "r"(AT(slots)))
KERNEL(reductions) {
    __shared__ __align__(16) int slots[16];
    for (int i = 0; i < 16; i++) out[16 * i + t] = in[t];
    slots[t] = in[16 + t];
    PROXY_FENCE();
    __syncthreads();
    if (t) return;
    int done = 0;
    REDUCE("add.u32");
    REDUCE("min.s32");
    REDUCE("max.u32");
    REDUCE("and.b32");
    REDUCE("or.b32");
    REDUCE("xor.b32");
    REDUCE("inc.u32");
    REDUCE("dec.u32");
    REDUCE("add.f32");
    REDUCE("add.u64");
    REDUCE("min.s64");
    REDUCE("xor.b64");
    REDUCE("add.f64");
    REDUCE("add.noftz.f16");
    REDUCE("min.f16");
    REDUCE("max.bf16");
    COMMIT();
    WAIT_WRITTEN(0);
}

// Reductions are atomic, so blocks need no order among themselves.
KERNEL(sum_of_blocks) {
    __shared__ __align__(16) int slots[32];
    slots[t] = in[32 * blockIdx.x + t];
    PROXY_FENCE();
    __syncwarp();
    if (t == 0) PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.s32 [%0], [%1], 128;", "l"(out), "r"(AT(slots)));
    COMMIT();
    WAIT_READ(0);
}

KERNEL(sum_in_block_0) {
    __shared__ __align__(16) int slots[32];
    BARRIER(bar, 1);
    slots[t] = in[32 * RANK + t];
    PROXY_FENCE();
    CLUSTER_SYNC();
    if (RANK == 0) {
        if (t == 0) ARRIVE_EXPECTING(bar, 3 * 128);
        WAIT(bar, 0);
        out[t] = slots[t];
    } else if (t == 0) {
        PTX("cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes.add.u32 [%0], [%1], 128, [%2];", "r"(REMOTE(AT(slots), 0)), "r"(AT(slots)), "r"(REMOTE(bar, 0)));
    }
    CLUSTER_SYNC();
}

// in[0] bytes, between byte in[1] of `slots` and byte in[2] of a tensor.
KERNEL(any_load) {
    __shared__ __align__(16) char slots[256];
    BARRIER(bar, 1);
    ARRIVE_EXPECTING(bar, in[0]);
    LOAD(AT(slots) + in[1], (const char*)in + in[2], in[0], bar); // here
    WAIT(bar, 0);
}

KERNEL(any_store) {
    __shared__ __align__(16) volatile char slots[256];
    for (int i = 0; i < 256; i++) slots[i] = 1;
    PROXY_FENCE();
    STORE((char*)(in[3] ? out : in) + in[2], AT(slots) + in[1], in[0]); // here
    COMMIT();
    WAIT_WRITTEN(0);
}

KERNEL(to_a_block_too_many) {
    __shared__ __align__(16) int slots[4];
    BARRIER(bar, 1);
    CLUSTER_SYNC();
    ARRIVE_EXPECTING(bar, 16);
    if (RANK == 0) MULTICAST(AT(slots), in, 16, bar, 0b111); // here
    WAIT(bar, 0);
    CLUSTER_SYNC();
}
