// The toolkit's device libraries, between standard headers.
#include <iostream>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <cub/cub.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/pipeline>
#include <cuda/semaphore>
#include <cuda_pipeline.h>
#include <limits>
namespace cg = cooperative_groups;

#define t ((int)threadIdx.x)

KERNEL(groups) {
    auto tile = cg::tiled_partition<16>(cg::this_thread_block());
    out[t] = cg::reduce(tile, (float)in[t], cg::plus<float>());
    out[64 + t] = cg::reduce(tile, in[t], cg::greater<int>());
    if (t % 4 == 1) out[128 + t] = cg::inclusive_scan(cg::coalesced_threads(), in[2]);
}

KERNEL(grid_sync) {
    for (int turn = 0; turn < 3; turn++) {
        if (t == 0) out[8 * turn + 8 + blockIdx.x] = out[8 * turn + (blockIdx.x + 1) % 8] + blockIdx.x;
        cg::this_grid().sync();
    }
}

KERNEL(block_primitives) {
    using Reduce = cub::BlockReduce<float, 128>;
    using Scan = cub::BlockScan<int, 128>;
    __shared__ Reduce::TempStorage reduce;
    __shared__ Scan::TempStorage scan;
    float sum = Reduce(reduce).Sum(in[t]);
    Scan(scan).InclusiveSum(in[t], out[t]);
    if (t == 0) out[128] = sum;
}

KERNEL(atomic_references) {
    cuda::atomic_ref<int, cuda::thread_scope_device> count(out[0]), most(out[1]);
    most.fetch_max(in[t], cuda::memory_order_relaxed);
    count.fetch_add(1, cuda::memory_order_release);
    while (count.load(cuda::memory_order_acquire) < 128) {}
    out[2 + t] = most.load();
}

KERNEL(pipeline) {
    __shared__ int4 slots[32];
    __pipeline_memcpy_async(slots + t, in + 4 * t, 16);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    out[t] = slots[31 - t].y;
}

KERNEL(large_tiles) {
    auto tile = cg::tiled_partition<64>(cg::this_thread_block());
    out[t] = cg::reduce(tile, in[t], cg::plus<int>());
    out[128 + t] = tile.shfl(in[t], 40);
}

KERNEL(partitions) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    out[t] = cg::inclusive_scan(cg::labeled_partition(warp, in[t] % 4), in[1]);
    out[32 + t] = cg::reduce(cg::binary_partition(warp, t < 5), in[t], cg::greater<int>());
}

// Keys are a permutation of 0..127, two for each thread.
KERNEL(sorts) {
    using Radix = cub::BlockRadixSort<unsigned char, 64, 2>;
    using Merge = cub::BlockMergeSort<int, 64, 2>;
    __shared__ union { Radix::TempStorage radix; Merge::TempStorage merge; } room;
    int keys[2] = {in[2 * t] * 37 % 128, in[2 * t + 1] * 37 % 128};
    unsigned char bytes[2] = {(unsigned char)keys[0], (unsigned char)keys[1]};
    Radix(room.radix).Sort(bytes);
    __syncthreads();
    Merge(room.merge).Sort(keys, [](int a, int b) { return a > b; });
    for (int i = 0; i < 2; i++) out[2 * t + i] = bytes[i], out[128 + 2 * t + i] = keys[i];
}

struct LowBits { __device__ unsigned Digit(unsigned key) const { return key % 32; } };

KERNEL(ranks) {
    using Rank = cub::BlockRadixRankMatch<64, 5, false>;
    __shared__ Rank::TempStorage room;
    unsigned keys[1] = {(unsigned)in[t]};
    int places[1];
    Rank(room).RankKeys(keys, places, LowBits{});
    out[t] = places[0];
}

// Items past the end are undefined on their way through shared memory, and are never stored.
KERNEL(partial_tile) {
    using Load = cub::BlockLoad<int, 64, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Store = cub::BlockStore<int, 64, 4, cub::BLOCK_STORE_TRANSPOSE>;
    __shared__ union { Load::TempStorage load; Store::TempStorage store; } room;
    int items[4];
    Load(room.load).Load(in, items, in[201]);
    __syncthreads();
    Store(room.store).Store(out, items, in[201]);
}

KERNEL(narrow_atomics) {
    cuda::atomic_ref<unsigned char, cuda::thread_scope_block>(((unsigned char*)out)[t % 4]).fetch_add(t % 4);
    cuda::atomic_ref<short, cuda::thread_scope_system>(((short*)out)[2 + t % 2]).fetch_max(t);
}

KERNEL(completion) {
    __shared__ int values[64], total;
    auto add_up = [&] { total = 0; for (int value : values) total += value; };
    using Barrier = cuda::barrier<cuda::thread_scope_block, decltype(add_up)>;
    __shared__ __align__(8) char room[sizeof(Barrier)];
    if (t == 0) new (room) Barrier(64, add_up);
    __syncthreads();
    for (int round = 0; round < 3; round++) {
        values[t] = in[round];
        ((Barrier*)room)->arrive_and_wait();
        out[64 * round + t] = total;
    }
}

// Odd lanes produce, and even ones consume.
KERNEL(pipeline_roles) {
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    __shared__ int slots[2][32];
    auto pipe = cuda::make_pipeline(cg::this_thread_block(), &state, t % 2 ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
    for (int turn = 0; turn < 5; turn++) {
        if (t % 2) {
            pipe.producer_acquire();
            cuda::memcpy_async(&slots[turn % 2][t / 2], in + 32 * turn + t / 2, sizeof(int), pipe);
            pipe.producer_commit();
        } else {
            pipe.consumer_wait();
            out[32 * turn + t / 2] = slots[turn % 2][31 - t / 2];
            pipe.consumer_release();
        }
    }
}

KERNEL(semaphore_and_latch) {
    __shared__ struct Room { __align__(8) char lock[16], done[16]; } room;
    using Lock = cuda::binary_semaphore<cuda::thread_scope_block>;
    using Latch = cuda::latch<cuda::thread_scope_block>;
    if (t == 0) new (room.lock) Lock(1), new (room.done) Latch(40);
    __syncthreads();
    ((Lock*)room.lock)->acquire();
    out[40] += in[t];
    ((Lock*)room.lock)->release();
    ((Latch*)room.done)->arrive_and_wait();
    out[t] = out[40];
}

struct __align__(16) Pair { long long count, twice; };

KERNEL(wide_atomics) {
    for (Pair seen = {}, guess = {-1, -1}; seen.count != guess.count;) {
        guess = seen;
        seen = atomicCAS((Pair*)out, guess, Pair{guess.count + 1, guess.twice + 2});
    }
    if (t == 0) atomicExch((Pair*)out + 1, Pair{in[5], in[6]});
}
