// whet's starting kernel for cumsum: shipped with whet, and not written by the model of this run.
// Three launches: the total of each tile, the scan of those totals, and the scan of each tile from its carry.
// A tile is ROUNDS rounds of one float4 per thread.

// @tune BLOCK 64 128 256 512 1024
#ifndef BLOCK
#define BLOCK 256
#endif
// @tune ROUNDS 1 2 4 8 16
#ifndef ROUNDS
#define ROUNDS 1
#endif

constexpr int WARPS = BLOCK / 32, ROUND = BLOCK * 4, TILE = ROUND * ROUNDS;

// Elements past the end read as zero.
__device__ float4 load4(const float *x, size_t i, size_t n) {
    if (i + 4 <= n) return *(const float4 *)(x + i);
    return make_float4(i < n ? x[i] : 0, i + 1 < n ? x[i + 1] : 0, i + 2 < n ? x[i + 2] : 0, 0);
}

__device__ void store4(float *out, size_t i, size_t n, float4 v) {
    if (i + 4 <= n) {
        *(float4 *)(out + i) = v;
        return;
    }
    if (i < n) out[i] = v.x;
    if (i + 1 < n) out[i + 1] = v.y;
    if (i + 2 < n) out[i + 2] = v.z;
}

__device__ float warp_scan(float value) {
    for (int gap = 1; gap < 32; gap *= 2) {
        float below = __shfl_up_sync(~0u, value, gap);
        if (threadIdx.x % 32 >= gap) value += below;
    }
    return value;
}

// The sum of `value` over the threads before this one, and in `total` over all of them.
__device__ float block_prefix(float value, float *warp_totals, float &total) {
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    float in_warp = warp_scan(value);
    if (lane == 31) warp_totals[warp] = in_warp;
    __syncthreads();
    float of_warps = warp_scan(lane < WARPS ? warp_totals[lane] : 0.0f);
    total = __shfl_sync(~0u, of_warps, 31);
    float warps_before = __shfl_sync(~0u, of_warps, max(warp - 1, 0)), lanes_before = __shfl_up_sync(~0u, in_warp, 1);
    return (warp > 0 ? warps_before : 0.0f) + (lane > 0 ? lanes_before : 0.0f);
}

__global__ void __launch_bounds__(BLOCK) sum_tiles(const float *__restrict__ x, float *__restrict__ totals, int n) {
    __shared__ float warp_totals[WARPS];
    float mine = 0, total;
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
        float4 v = load4(x, (size_t)blockIdx.x * TILE + round * ROUND + threadIdx.x * 4, n);
        mine += (v.x + v.y) + (v.z + v.w);
    }
    block_prefix(mine, warp_totals, total);
    if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

__global__ void __launch_bounds__(BLOCK)
    scan_tiles(const float *x, const float *carries, float *out, int n, int rounds) {
    // Rounds alternate between two buffers, so that one barrier a round is enough.
    __shared__ float warp_totals[2][WARPS];
    float carry = blockIdx.x > 0 ? carries[blockIdx.x - 1] : 0.0f;
    for (int round = 0; round < rounds; round++) {
        size_t i = ((size_t)blockIdx.x * rounds + round) * ROUND + threadIdx.x * 4;
        float4 v = load4(x, i, n);
        v.y += v.x;
        v.z += v.y;
        v.w += v.z;
        float total, before = carry + block_prefix(v.w, warp_totals[round % 2], total);
        store4(out, i, n, make_float4(before + v.x, before + v.y, before + v.z, before + v.w));
        carry += total;
    }
}

extern "C" void solve(const float *x, float *out, int N) {
    int tiles = (N - 1) / TILE + 1;
    float *totals;
    cudaMalloc(&totals, tiles * sizeof(float));
    sum_tiles<<<tiles, BLOCK>>>(x, totals, N);
    scan_tiles<<<1, BLOCK>>>(totals, nullptr, totals, tiles, (tiles - 1) / ROUND + 1);
    scan_tiles<<<tiles, BLOCK>>>(x, totals, out, N, ROUNDS);
    cudaFree(totals);
}
