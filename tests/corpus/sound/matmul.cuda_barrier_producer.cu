#include <cuda_runtime.h>
#include <cuda/barrier>

enum { TILE = 64, DEPTH = 16, WORKERS = 256 };
using Barrier = cuda::barrier<cuda::thread_scope_block>;

// The last warp copies rows into two stages, and the others compute 4x4 results each.
__global__ void product(const float* a, const float* b, float* out, int N, int K) {
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ Barrier full[2], empty[2];
    __shared__ __align__(16) float sa[2][TILE][DEPTH], sb[2][DEPTH][TILE];
    int t = threadIdx.x, m0 = blockIdx.y * TILE, n0 = blockIdx.x * TILE;
    if (t < 4) init(t < 2 ? full + t : empty + t - 2, WORKERS + 32);
    __syncthreads();
    if (t >= WORKERS) {
        for (int k0 = 0, s = 0, lane = t % 32; k0 < K; k0 += DEPTH, s ^= 1) {
            empty[s].arrive_and_wait();
            for (int r = lane; r < TILE; r += 32) cuda::memcpy_async(sa[s][r], a + (m0 + r) * K + k0, cuda::aligned_size_t<16>(4 * DEPTH), full[s]);
            if (lane < DEPTH) cuda::memcpy_async(sb[s][lane], b + (k0 + lane) * N + n0, cuda::aligned_size_t<16>(4 * TILE), full[s]);
            (void)full[s].arrive();
        }
        return;
    }
    int row = t / 16 * 4, column = t % 16 * 4;
    float sums[4][4] = {};
    for (int s = 0; s < 2; s++) (void)empty[s].arrive();
    for (int k0 = 0, s = 0; k0 < K; k0 += DEPTH, s ^= 1) {
        full[s].arrive_and_wait();
        for (int k = 0; k < DEPTH; k++)
            for (int e = 0; e < 16; e++) sums[e / 4][e % 4] += sa[s][row + e / 4][k] * sb[s][k][column + e % 4];
        (void)empty[s].arrive();
    }
    for (int e = 0; e < 16; e++) out[(m0 + row + e / 4) * N + n0 + column + e % 4] = sums[e / 4][e % 4];
}

extern "C" void solve(const float* a, const float* b, float* out, int M, int N, int K) {
    product<<<dim3(N / TILE, M / TILE), WORKERS + 32>>>(a, b, out, N, K);
}
