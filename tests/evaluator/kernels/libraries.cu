// The toolkit's device libraries, between standard headers.
#include <iostream>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <cub/cub.cuh>
#include <cuda/atomic>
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
