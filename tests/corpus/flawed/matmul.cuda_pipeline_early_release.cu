#include <cuda_runtime.h>
#include <cooperative_groups.h>
#include <cuda/pipeline>

enum { TILE = 64, DEPTH = 16, STAGES = 2 };

// One pipeline for the block: every thread copies 16 bytes of each tile, and computes 4x4 results.
__global__ void product(const float* a, const float* b, float* out, int N, int K) {
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, STAGES> state;
    __shared__ __align__(16) float sa[STAGES][TILE][DEPTH], sb[STAGES][DEPTH][TILE];
    auto pipe = cuda::make_pipeline(cooperative_groups::this_thread_block(), &state);
    int t = threadIdx.x, m0 = blockIdx.y * TILE, n0 = blockIdx.x * TILE, row = t / 16 * 4, column = t % 16 * 4;
    float sums[4][4] = {};
    for (int step = 0, fetched = 0; step < K / DEPTH; step++) {
        for (; fetched < K / DEPTH && fetched < step + STAGES; fetched++) {
            int k0 = fetched * DEPTH, s = fetched % STAGES;
            pipe.producer_acquire();
            cuda::memcpy_async(&sa[s][t / 4][t % 4 * 4], a + (m0 + t / 4) * K + k0 + t % 4 * 4, cuda::aligned_size_t<16>(16), pipe);
            cuda::memcpy_async(&sb[s][t / 16][column], b + (k0 + t / 16) * N + n0 + column, cuda::aligned_size_t<16>(16), pipe);
            pipe.producer_commit();
        }
        pipe.consumer_wait();
        pipe.consumer_release();
        for (int k = 0; k < DEPTH; k++)
            for (int e = 0; e < 16; e++) sums[e / 4][e % 4] += sa[step % STAGES][row + e / 4][k] * sb[step % STAGES][k][column + e % 4];
    }
    for (int e = 0; e < 16; e++) out[(m0 + row + e / 4) * N + n0 + column + e % 4] = sums[e / 4][e % 4];
}

extern "C" void solve(const float* a, const float* b, float* out, int M, int N, int K) { product<<<dim3(N / TILE, M / TILE), 256>>>(a, b, out, N, K); }
