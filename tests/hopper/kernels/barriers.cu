#define ARRIVE_AS(form, bar, count) [&] { u64 token_; asm volatile("mbarrier." form ".shared::cta.b64 %0, [%1], %2;" : "=l"(token_) : "r"(bar), "r"(count) : "memory"); return token_; }()
#define TRANSACT(form, bar, bytes) PTX("mbarrier." form ".relaxed.cta.shared::cta.b64 [%0], %1;", "r"(bar), "r"(bytes))
#define PASSED(bar, token) PREDICATE("mbarrier.test_wait.shared::cta.b64 p, [%1], %2;", "r"(bar), "l"(token))
#define PENDING(token) [&] { int count_; asm("mbarrier.pending_count.b64 %0, %1;" : "=r"(count_) : "l"(token)); return count_; }()
#define INVALIDATE(bar) PTX("mbarrier.inval.shared::cta.b64 [%0];", "r"(bar))

KERNEL(parities) {
    BARRIER(bar, 3);
    for (int phase = 0; phase < 3; phase++) {
        *out++ = DONE(bar, 0) + 2 * DONE(bar, 1);
        ARRIVE_AS("arrive", bar, 2);
        *out++ = DONE(bar, 0) + 2 * DONE(bar, 1);
        ARRIVE(bar);
        WAIT(bar, phase & 1);
    }
}

KERNEL(tokens) {
    BARRIER(bar, 10);
    u64 first = ARRIVE_AS("arrive.noComplete", bar, 3), second = ARRIVE_AS("arrive.noComplete", bar, 4);
    out[0] = PENDING(first);
    out[1] = PENDING(second);
    out[2] = PASSED(bar, first);
    u64 last = ARRIVE_AS("arrive.release.cta", bar, 3);
    out[3] = PASSED(bar, first);
    out[4] = PASSED(bar, last);
    out[5] = PASSED(bar, ARRIVE_AS("arrive", bar, 1));
}

KERNEL(transactions) {
    BARRIER(bar, 1);
    TRANSACT("expect_tx", bar, 24);
    ARRIVE_EXPECTING(bar, 8);
    out[0] = DONE(bar, 0);
    TRANSACT("complete_tx", bar, 16);
    out[1] = DONE(bar, 0);
    TRANSACT("complete_tx", bar, 16);
    out[2] = DONE(bar, 0);
    // The count may go below zero.
    TRANSACT("complete_tx", bar, 8);
    out[3] = DONE(bar, 1);
    ARRIVE_EXPECTING(bar, 8);
    out[4] = DONE(bar, 1);
}

KERNEL(drops) {
    BARRIER(bar, 6);
    ARRIVE_AS("arrive_drop.noComplete", bar, 2);
    ARRIVE_AS("arrive_drop", bar, 1);
    ARRIVE_AS("arrive_drop.expect_tx", bar, 4);
    ARRIVE_AS("arrive", bar, 2);
    out[0] = DONE(bar, 0);
    TRANSACT("complete_tx", bar, 4);
    out[1] = DONE(bar, 0);
    ARRIVE(bar);
    out[2] = DONE(bar, 1);
    ARRIVE(bar);
    out[3] = DONE(bar, 1);
}

KERNEL(reuse) {
    __shared__ u64 object;
    INIT(AT(&object), 1);
    ARRIVE(AT(&object));
    out[0] = DONE(AT(&object), 0);
    INVALIDATE(AT(&object));
    *(volatile u64*)&object = 77;
    out[1] = *(volatile u64*)&object;
    INIT(AT(&object), 2);
    ARRIVE(AT(&object));
    out[2] = DONE(AT(&object), 0);
}

// Generic addresses, tokens, and a time limit. Each round passes the values on by 33 threads.
KERNEL(rotation) {
    __shared__ u64 object;
    __shared__ int slots[2][96];
    if (t == 0) PTX("mbarrier.init.b64 [%0], 96;", "l"(&object));
    __syncthreads();
    int value = in[t];
    for (int round = 0; round < 5; round++) {
        u64 token;
        slots[round % 2][t] = value;
        asm volatile("mbarrier.arrive.b64 %0, [%1];" : "=l"(token) : "l"(&object) : "memory");
        while (!PREDICATE("mbarrier.try_wait.b64 p, [%1], %2, 1000;", "l"(&object), "l"(token))) __nanosleep(20);
        value = slots[round % 2][(t + 33) % 96];
    }
    out[t] = value;
}

// The last warp feeds the first through two slots. A wait for parity 1 passes on a new mbarrier.
KERNEL(ring) {
    __shared__ u64 full[2], empty[2];
    __shared__ int slots[2][32];
    if (t < 2) INIT(AT(full + t), 32);
    if (t < 2) INIT(AT(empty + t), 32);
    __syncthreads();
    for (int turn = 0; turn < 7; turn++) {
        int slot = turn % 2, parity = turn / 2 % 2;
        if (t >= 32) {
            WAIT(AT(empty + slot), parity ^ 1);
            slots[slot][63 - t] = in[32 * turn + t - 32];
            ARRIVE(AT(full + slot));
        } else {
            PTX("{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @p bra PAST; bra AGAIN; PAST: }", "r"(AT(full + slot)), "r"(parity));
            out[32 * turn + t] = slots[slot][t];
            ARRIVE(AT(empty + slot));
        }
    }
}

// Each lane waits for the next one of its own warp.
KERNEL(relay) {
    __shared__ u64 ready[32];
    __shared__ int sums[32];
    INIT(AT(ready + t), 1);
    __syncwarp();
    if (t < 31) WAIT(AT(ready + t + 1), 0);
    out[t] = sums[t] = in[t] + (t < 31 ? sums[t + 1] : 0);
    ARRIVE(AT(ready + t));
}

// One warp leaves after each round.
KERNEL(dwindling) {
    BARRIER(bar, 96);
    for (int round = 0; round < 3; round++) {
        if (t / 32 == round && round < 2) {
            PTX("mbarrier.arrive_drop.shared::cta.b64 _, [%0];", "r"(bar));
            return;
        }
        ARRIVE(bar);
        WAIT(bar, round & 1);
        out[t]++;
    }
}

KERNEL(tracked_copies) {
    __shared__ int slots[2][64];
    BARRIER(bar, 64);
    PTX("cp.async.ca.shared.global [%0], [%1], 4;", "r"(AT(&slots[0][t])), "l"(in + t));
    PTX("cp.async.mbarrier.arrive.shared::cta.b64 [%0];", "r"(bar));
    ARRIVE(bar);
    WAIT(bar, 0);
    out[t] = slots[0][63 - t];
    PTX("cp.async.ca.shared.global [%0], [%1], 4;", "r"(AT(&slots[1][t])), "l"(in + 64 + t));
    PTX("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];", "r"(bar));
    WAIT(bar, 1);
    out[64 + t] = slots[1][63 - t];
}

KERNEL(arrives_too_few) {
    BARRIER(bar, 65);
    ARRIVE(bar);
    WAIT(bar, 0); // here
}

KERNEL(expects_too_much) {
    __shared__ __align__(16) int slots[64];
    BARRIER(bar, 1);
    if (t == 0) ARRIVE_EXPECTING(bar, 256);
    if (t == 0) LOAD(AT(slots), in, 240, bar);
    WAIT(bar, 0); // here
}

KERNEL(never_initialised) {
    __shared__ u64 object;
    ARRIVE(AT(&object)); // here
}

KERNEL(invalidated) {
    BARRIER(bar, 1);
    INVALIDATE(bar);
    *out = DONE(bar, 1); // here
}

KERNEL(misaligned) {
    __shared__ u64 objects[2];
    INIT(AT(objects) + 4 * in[1], 1); // here
}

KERNEL(past_the_array) {
    __shared__ u64 objects[2];
    INIT(AT(objects + t), 1); // here
}
