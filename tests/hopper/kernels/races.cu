// Each kernel copies in[64..127] to out[0..63]. It is sound while in[0] is 0, and otherwise lacks one step.
#define SOUND (in[0] == 0)
#define DATA (in + 64)
#define FETCH(slots, from, bar) if (t == 0) { ARRIVE_EXPECTING(bar, 256); LOAD(AT(slots), from, 256, bar); }

KERNEL(read_before_the_wait) {
    __shared__ __align__(16) int slots[64];
    BARRIER(bar, 1);
    FETCH(slots, DATA, bar);
    __syncthreads();
    if (SOUND || t < 32) WAIT(bar, 0);
    out[t] = slots[t];
}

// That one thread has waited is enough, if a barrier passes it on.
KERNEL(wait_not_passed_on) {
    __shared__ __align__(16) int slots[64];
    BARRIER(bar, 1);
    FETCH(slots, DATA, bar);
    if (t == 0) WAIT(bar, 0);
    if (SOUND) __syncthreads();
    out[t] = slots[t];
}

KERNEL(wait_on_another_barrier) {
    __shared__ __align__(16) int slots[64], others[64];
    BARRIER(first, 1);
    BARRIER(second, 1);
    FETCH(slots, DATA, first);
    FETCH(others, in, second);
    WAIT(second, 0);
    if (SOUND) WAIT(first, 0);
    out[t] = slots[t];
    WAIT(first, 0);
}

KERNEL(wait_for_the_phase_before) {
    __shared__ __align__(16) int slots[64];
    BARRIER(bar, 1);
    FETCH(slots, in, bar);
    WAIT(bar, 0);
    __syncthreads();
    FETCH(slots, DATA, bar);
    if (SOUND) WAIT(bar, 1);
    else DONE(bar, 0);
    out[t] = slots[t];
    WAIT(bar, 1);
}

KERNEL(load_over_readers) {
    __shared__ __align__(16) int slots[64];
    BARRIER(first, 1);
    BARRIER(second, 1);
    FETCH(slots, DATA, first);
    WAIT(first, 0);
    out[t] = slots[t];
    if (SOUND) __syncthreads();
    FETCH(slots, in, second);
    WAIT(second, 0);
}

KERNEL(load_over_a_load) {
    __shared__ __align__(16) int slots[64];
    BARRIER(first, 1);
    BARRIER(second, 1);
    FETCH(slots, in, first);
    if (SOUND) WAIT(first, 0);
    FETCH(slots, DATA, second);
    WAIT(first, 0);
    WAIT(second, 0);
    out[t] = slots[t];
}

KERNEL(write_after_arriving) {
    __shared__ volatile int slots[64];
    BARRIER(bar, 64);
    if (SOUND) slots[t] = DATA[63 - t];
    ARRIVE(bar);
    if (!SOUND) slots[t] = DATA[63 - t];
    WAIT(bar, 0);
    out[t] = ((int*)slots)[63 - t];
}

KERNEL(use_before_initialisation) {
    __shared__ u64 object;
    if (t == 0) INIT(AT(&object), 64);
    if (SOUND) __syncthreads();
    ARRIVE(AT(&object));
    WAIT(AT(&object), 0);
    out[t] = DATA[t];
}

KERNEL(copy_that_no_barrier_tracks) {
    __shared__ int slots[64];
    BARRIER(bar, 64);
    PTX("cp.async.ca.shared.global [%0], [%1], 4;", "r"(AT(slots + 63 - t)), "l"(DATA + 63 - t));
    if (SOUND) PTX("cp.async.mbarrier.arrive.shared::cta.b64 [%0];", "r"(bar));
    ARRIVE(bar);
    WAIT(bar, 0);
    out[t] = slots[t];
    BARE("cp.async.wait_all;");
}

KERNEL(two_copies_to_one_place) {
    __shared__ int slots[64];
    PTX("cp.async.ca.shared.global [%0], [%1], 4;", "r"(AT(slots + t)), "l"(in + t));
    if (SOUND) BARE("cp.async.wait_all;");
    PTX("cp.async.ca.shared.global [%0], [%1], 4;", "r"(AT(slots + t)), "l"(DATA + t));
    BARE("cp.async.wait_all;");
    out[t] = slots[t];
}

KERNEL(atomic_on_a_copy) {
    __shared__ int slots[64];
    PTX("cp.async.ca.shared.global [%0], [%1], 4;", "r"(AT(slots + t)), "l"(in + 63 + t));
    if (SOUND) BARE("cp.async.wait_all;");
    __syncthreads();
    atomicAdd(slots + 63 - t, 1);
    BARE("cp.async.wait_all;");
    __syncthreads();
    out[t] = slots[t];
}

// All may run one mbarrier.init, so long as none has begun to arrive.
KERNEL(initialised_by_all) {
    __shared__ u64 object;
    INIT(AT(&object), 64);
    if (SOUND) __syncthreads();
    ARRIVE(AT(&object));
    __syncthreads();
    out[t] = DATA[t];
}

// One lane's arrival speaks for its warp only after a __syncwarp.
KERNEL(arrival_for_the_warp) {
    __shared__ int slots[64];
    BARRIER(bar, 2);
    slots[63 - t] = DATA[63 - t];
    if (SOUND) __syncwarp();
    if (t % 32 == 0) ARRIVE(bar);
    WAIT(bar, 0);
    out[t] = slots[t];
}

#define FLUSH(slots) if (t == 0) { STORE(out, AT(slots), 256); COMMIT(); }

KERNEL(store_without_a_proxy_fence) {
    __shared__ __align__(16) int slots[64];
    slots[t] = DATA[t];
    if (SOUND) PROXY_FENCE();
    __syncthreads();
    FLUSH(slots);
    WAIT_READ(0);
}

// The fence may also be the issuing thread's alone, after the barrier.
KERNEL(fence_before_the_others_write) {
    __shared__ __align__(16) int slots[64];
    slots[t] = DATA[t];
    if (t == 0 && !SOUND) PROXY_FENCE();
    __syncthreads();
    if (t == 0 && SOUND) PROXY_FENCE();
    FLUSH(slots);
    WAIT_READ(0);
}

KERNEL(store_before_the_barrier) {
    __shared__ __align__(16) int slots[64];
    slots[t] = DATA[t];
    PROXY_FENCE();
    if (SOUND) __syncthreads();
    FLUSH(slots);
    WAIT_READ(0);
}

KERNEL(write_under_a_store) {
    __shared__ __align__(16) int slots[64];
    slots[t] = DATA[t];
    PROXY_FENCE();
    __syncthreads();
    FLUSH(slots);
    if (SOUND) WAIT_READ(0);
    else WAIT_READ(1);
    __syncthreads();
    ((volatile int*)slots)[t] = -1;
    WAIT_READ(0);
}

// Groups belong to the thread that commits them.
KERNEL(wait_in_another_thread) {
    __shared__ __align__(16) int slots[64];
    slots[t] = DATA[t];
    PROXY_FENCE();
    __syncthreads();
    FLUSH(slots);
    if (t == (SOUND ? 0 : 32)) WAIT_READ(0);
    __syncthreads();
    ((volatile int*)slots)[t] = -1;
    WAIT_READ(0);
}

KERNEL(store_never_committed) {
    __shared__ __align__(16) int slots[64];
    slots[t] = DATA[t];
    PROXY_FENCE();
    __syncthreads();
    if (t == 0) STORE(out, AT(slots), 256);
    if (SOUND) COMMIT();
    WAIT_READ(0);
    __syncthreads();
    ((volatile int*)slots)[t] = -1;
}

KERNEL(result_read_after_a_wait_for_the_source) {
    __shared__ __align__(16) int slots[64];
    slots[t] = DATA[t];
    PROXY_FENCE();
    __syncthreads();
    FLUSH(slots);
    if (SOUND) WAIT_WRITTEN(0);
    else WAIT_READ(0);
    __syncthreads();
    out[64 + t] = out[t];
}

// Two bulk stores are not ordered, even in one thread.
KERNEL(store_over_a_store) {
    __shared__ __align__(16) int slots[64], others[64];
    slots[t] = DATA[t];
    others[t] = -1;
    PROXY_FENCE();
    __syncthreads();
    FLUSH(others);
    if (SOUND) WAIT_WRITTEN(0);
    FLUSH(slots);
    WAIT_READ(0);
}

// The rest run as a cluster of two.
KERNEL(remote_read_without_a_barrier) {
    __shared__ int slots[64];
    CLUSTER_SYNC();
    slots[t] = DATA[t];
    if (SOUND) CLUSTER_SYNC();
    else __syncthreads();
    if (RANK == 1) out[t] = REMOTE_READ(REMOTE(AT(slots + t), 0));
    CLUSTER_SYNC();
}

KERNEL(block_may_not_have_started) {
    __shared__ int slots[64];
    if (SOUND) CLUSTER_SYNC();
    if (RANK == 1) REMOTE_WRITE(REMOTE(AT(slots + t), 0), DATA[t]);
    CLUSTER_SYNC();
    if (RANK == 0) out[t] = slots[t];
}

KERNEL(block_may_have_exited) {
    __shared__ int slots[64];
    slots[t] = DATA[t];
    CLUSTER_SYNC();
    if (RANK == in[1]) out[t] = REMOTE_READ(REMOTE(AT(slots + t), RANK ^ 1));
    if (SOUND) CLUSTER_SYNC();
}

KERNEL(write_between_arrival_and_wait) {
    __shared__ int slots[64];
    if (SOUND) slots[t] = DATA[t];
    BARE("barrier.cluster.arrive;");
    if (!SOUND) slots[t] = DATA[t];
    BARE("barrier.cluster.wait;");
    if (RANK == 1) out[t] = REMOTE_READ(REMOTE(AT(slots + t), 0));
    CLUSTER_SYNC();
}

KERNEL(multicast_over_a_remote_reader) {
    __shared__ __align__(16) int slots[64];
    BARRIER(first, 1);
    BARRIER(second, 1);
    CLUSTER_SYNC();
    FETCH(slots, DATA, first);
    WAIT(first, 0);
    if (RANK == 1) out[t] = slots[t];
    if (SOUND) CLUSTER_SYNC();
    else __syncthreads();
    if (t == 0) ARRIVE_EXPECTING(second, 256);
    if (t == 0 && RANK == 0) MULTICAST(AT(slots), in, 256, second, 3);
    WAIT(second, 0);
    CLUSTER_SYNC();
}

KERNEL(multicast_to_a_block_that_leaves) {
    __shared__ __align__(16) int slots[64];
    BARRIER(bar, 1);
    if (t == 0) ARRIVE_EXPECTING(bar, 256);
    CLUSTER_SYNC();
    if (t == 0 && RANK == 0) MULTICAST(AT(slots), DATA, 256, bar, 3);
    if (SOUND || RANK == 0) WAIT(bar, 0);
    if (RANK == 0) out[t] = slots[t];
}

KERNEL(flag_for_one_block_only) {
    if (RANK == 1) {
        out[128 + t] = DATA[t];
        if (SOUND) BARE("fence.acq_rel.cluster;");
        else BARE("fence.acq_rel.cta;");
        PTX("red.relaxed.cluster.add.u32 [%0], 1;", "l"(out + 64));
        return;
    }
    for (int seen = 0; seen < 64;) asm volatile("ld.acquire.cluster.u32 %0, [%1];" : "=r"(seen) : "l"(out + 64) : "memory");
    out[t] = out[128 + t];
}

KERNEL(posted_value_not_waited_for) {
    __shared__ int slots[64];
    BARRIER(bar, 1);
    if (t == 0) ARRIVE_EXPECTING(bar, 256);
    CLUSTER_SYNC();
    POST(REMOTE(AT(slots + t), RANK ^ 1), DATA[t], REMOTE(bar, RANK ^ 1));
    CLUSTER_SYNC();
    if (SOUND) WAIT(bar, 0);
    if (RANK == 0) out[t] = slots[t];
    WAIT(bar, 0);
    CLUSTER_SYNC();
}

// Undefined bytes stay so through a copy, here until they are an address.
KERNEL(undefined_bytes_sent) {
    __shared__ __align__(16) int sent[64], received[64];
    BARRIER(bar, 1);
    if (SOUND || t != 9) sent[t] = t;
    PROXY_FENCE();
    CLUSTER_SYNC();
    if (t == 0) ARRIVE_EXPECTING(bar, 256);
    if (t == 0) SEND(REMOTE(AT(received), RANK ^ 1), AT(sent), 256, REMOTE(bar, RANK ^ 1));
    WAIT(bar, 0);
    if (RANK == 0) out[t] = DATA[received[t] & 63];
    CLUSTER_SYNC();
}

KERNEL(exit_during_a_load) {
    __shared__ __align__(16) int slots[64];
    BARRIER(bar, 1);
    FETCH(slots, in, bar);
    if (SOUND) WAIT(bar, 0);
    out[t] = DATA[t];
}

KERNEL(sender_leaves) {
    __shared__ __align__(16) int sent[64], received[64];
    BARRIER(bar, 1);
    sent[t] = DATA[t];
    PROXY_FENCE();
    CLUSTER_SYNC();
    if (RANK == 1 && t == 0) SEND(REMOTE(AT(received), 0), AT(sent), 256, REMOTE(bar, 0));
    if (RANK == 0) {
        if (t == 0) ARRIVE_EXPECTING(bar, 256);
        WAIT(bar, 0);
        out[t] = received[t];
    }
    if (SOUND) CLUSTER_SYNC();
}

KERNEL(wait_whose_result_is_ignored) {
    __shared__ __align__(16) int slots[64];
    BARRIER(bar, 1);
    FETCH(slots, DATA, bar);
    __syncthreads();
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%0], 0; }" :: "r"(bar) : "memory");
    if (SOUND) WAIT(bar, 0);
    out[t] = slots[t];
    WAIT(bar, 0);
}

KERNEL(fence_in_the_block_that_wrote) {
    __shared__ __align__(16) int slots[64];
    CLUSTER_SYNC();
    if (RANK == 1) PTX("st.shared::cluster.u32 [%0], %1;", "r"(REMOTE(AT(slots + t), 0)), "r"(DATA[t]));
    if (RANK == 1 && SOUND) PROXY_FENCE();
    CLUSTER_SYNC();
    if (RANK == 0 && t == 0)
        PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 256; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;", "l"(out), "r"(AT(slots)));
}
