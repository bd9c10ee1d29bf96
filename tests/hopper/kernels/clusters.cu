#define AXES(name) (SPECIAL(name ".x") + 10 * SPECIAL(name ".y") + 100 * SPECIAL(name ".z"))

KERNEL(specials) {
    out += 8 * (blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z));
    out[0] = AXES("clusterid");
    out[1] = AXES("nclusterid");
    out[2] = AXES("cluster_ctaid");
    out[3] = AXES("cluster_nctaid");
    out[4] = RANK;
    out[5] = SPECIAL("cluster_nctarank");
    asm("{ .reg .pred p; mov.pred p, %%is_explicit_cluster; selp.b32 %0, 1, 0, p; }" : "=r"(out[6]));
}

// Each lane reads from a block of its own choice, and writes to the next block.
KERNEL(exchange) {
    __shared__ int own[32], given[32];
    int i = 32 * blockIdx.x + t;
    own[t] = in[i];
    CLUSTER_SYNC();
    out[i] = REMOTE_READ(REMOTE(AT(own + t), t % 4));
    REMOTE_WRITE(REMOTE(AT(given), (RANK + 1) % 4) + 4 * t, -in[i]);
    CLUSTER_SYNC();
    out[512 + i] = given[t];
}

KERNEL(generic_pointers) {
    extern __shared__ int4 vectors[];
    vectors[t] = make_int4(RANK, t, 0, 7);
    CLUSTER_SYNC();
    const int4* other = (const int4*)__cluster_map_shared_rank(vectors + t, RANK ^ 1);
    int4 got = *other;
    int owner;
    asm("getctarank.shared::cluster.u32 %0, %1;" : "=r"(owner) : "r"(REMOTE(AT(vectors), RANK ^ 1)));
    int i = 32 * RANK + t;
    out[i] = 1000 * got.x + 10 * got.y + got.w;
    out[64 + i] = 10 * owner + __cluster_query_shared_rank(other);
    out[128 + i] = PREDICATE("isspacep.shared::cluster p, %1;", "l"(other)) + 2 * PREDICATE("isspacep.shared::cta p, %1;", "l"(other)) + 4 * __isGlobal(other);
    // A block's own addresses are cluster addresses too, and an address can be mapped twice.
    out[192 + i] = REMOTE_READ(AT(vectors)) + 10 * REMOTE_READ(REMOTE(REMOTE(AT(vectors), RANK ^ 1), RANK));
    CLUSTER_SYNC();
}

KERNEL(remote_atomics) {
    __shared__ int totals[3];
    if (t < 3) totals[t] = 0;
    CLUSTER_SYNC();
    int value = in[64 * RANK + t], ticket;
    asm volatile("atom.relaxed.cluster.shared::cluster.add.u32 %0, [%1], 1;" : "=r"(ticket) : "r"(REMOTE(AT(totals), 2)) : "memory");
    out[16 + ticket] = 1;
    PTX("red.shared::cluster.max.s32 [%0], %1;", "r"(REMOTE(AT(totals + 1), t % 4)), "r"(value));
    atomicAdd((int*)__cluster_map_shared_rank(totals + 2, 0), value);
    CLUSTER_SYNC();
    if (t < 3) out[3 * RANK + t] = totals[t];
}

// A running sum goes from the last block to the first.
KERNEL(remote_arrivals) {
    __shared__ int sums[32];
    BARRIER(bar, 32);
    BARE("fence.mbarrier_init.release.cluster; barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;");
    if (RANK < 3) WAIT(bar, 0);
    int sum = out[32 * RANK + t] = in[t] + (RANK < 3 ? sums[t] : 0);
    if (RANK == 0) return;
    REMOTE_WRITE(REMOTE(AT(sums + t), RANK - 1), sum);
    REMOTE_ARRIVE(REMOTE(bar, RANK - 1));
}

// Block 0 announces the bytes, and loads them for block 1.
KERNEL(remote_expectation) {
    __shared__ __align__(16) int slots[32];
    BARRIER(bar, 1);
    CLUSTER_SYNC();
    if (RANK == 0 && t == 0) {
        PTX("mbarrier.arrive.expect_tx.release.cluster.shared::cluster.b64 _, [%0], 128;", "r"(REMOTE(bar, 1)));
        LOAD(REMOTE(AT(slots), 1), in + 40, 128, REMOTE(bar, 1));
    }
    if (RANK == 1) WAIT(bar, 0);
    if (RANK == 1) out[t] = slots[t];
    CLUSTER_SYNC();
}

// The second warp of each block exits, and the first works between its arrival and its wait.
KERNEL(split_barrier) {
    __shared__ int slots[2][32];
    if (t >= 32) return;
    int value = RANK;
    for (int round = 0; round < 3; round++) {
        slots[round % 2][t] = value;
        BARE("barrier.cluster.arrive.release;");
        value = in[round + 1];
        BARE("barrier.cluster.wait.acquire;");
        value += REMOTE_READ(REMOTE(AT(&slots[round % 2][31 - t]), (RANK + 1) % 4));
    }
    out[32 * RANK + t] = value;
    CLUSTER_SYNC();
}

KERNEL(posted) {
    __shared__ __align__(16) int slots[32][8], totals[2];
    BARRIER(bar, 1);
    if (t < 2) totals[t] = 0;
    CLUSTER_SYNC();
    unsigned other = RANK ^ 1, to = REMOTE(AT(slots[t]), other), total = REMOTE(AT(totals), other), signal = REMOTE(bar, other);
    int v = 256 * RANK + 8 * t;
    if (t == 0) ARRIVE_EXPECTING(bar, 32 * (32 + 8));
    PTX("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [%0], {%1, %2, %3, %4}, [%5];", "r"(to), "r"(v), "r"(v + 1), "r"(v + 2), "r"(v + 3), "r"(signal));
    PTX("st.async.shared::cluster.mbarrier::complete_tx::bytes.b64 [%0 + 16], %1, [%2];", "r"(to), "l"((u64)(v + 5) << 32 | (v + 4)), "r"(signal));
    POST(to + 24, v + 6, signal);
    POST(to + 28, v + 7, signal);
    PTX("red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%0], %1, [%2];", "r"(total), "r"(t), "r"(signal));
    PTX("red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.max.s32 [%0 + 4], %1, [%2];", "r"(total), "r"(v), "r"(signal));
    WAIT(bar, 0);
    for (int i = t; i < 256; i += 32) out[256 * other + i] = slots[i / 8][i % 8];
    if (t < 2) out[512 + 2 * other + t] = totals[t];
    CLUSTER_SYNC();
}

KERNEL(elections) {
    int leader, chosen;
    unsigned members = t < 32 ? ~0u : t % 32 < 12 ? 0xfffu : ~0xfffu;
    asm volatile("{ .reg .pred p; elect.sync %0|p, %2; selp.b32 %1, 1, 0, p; }" : "=r"(leader), "=r"(chosen) : "r"(members));
    out[t] = __ballot_sync(members, chosen) == 1u << leader && (members >> leader & 1);
    out[64 + t] = PREDICATE("elect.sync _|p, %1;", "r"(members)) == chosen;
}

extern "C" __global__ void __launch_bounds__(384, 1) registers_moved(const int* in, int* out) {
    if (t < 128) BARE("setmaxnreg.dec.sync.aligned.u32 40;");
    else BARE("setmaxnreg.inc.sync.aligned.u32 232;");
    out[t] = in[t] + 1;
}

KERNEL(no_such_block) {
    __shared__ int slots[32];
    slots[t] = t;
    CLUSTER_SYNC();
    out[32 * RANK + t] = REMOTE_READ(REMOTE(AT(slots + t), RANK + 1)); // here
    CLUSTER_SYNC();
}

KERNEL(past_a_remote_array) {
    __shared__ volatile int first[32], second[32];
    first[t] = second[t] = t;
    CLUSTER_SYNC();
    out[32 * RANK + t] = REMOTE_READ(REMOTE(AT(first), RANK ^ 1) + 4 * (t + 1)); // here
    CLUSTER_SYNC();
}

// One warp waits for the block, and the other for the cluster.
KERNEL(crossed_barriers) {
    if (t < 32) CLUSTER_SYNC();
    __syncthreads();
    if (t >= 32) CLUSTER_SYNC();
}

extern "C" __global__ void __launch_bounds__(384, 1) (too_many_registers)(const int* in, int* out) {
    if (t < 128) BARE("setmaxnreg.dec.sync.aligned.u32 40;");
    else BARE("setmaxnreg.inc.sync.aligned.u32 240;"); // here
}

KERNEL(barrier_in_the_sender) {
    __shared__ __align__(16) int slots[8];
    BARRIER(bar, 1);
    CLUSTER_SYNC();
    if (t == 0) LOAD(REMOTE(AT(slots), RANK ^ 1), in, 32, bar); // here
}
