#include <cuda_runtime.h>
#include <cfloat>

__device__ void cluster_sync() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

// Two blocks of one warp share a row, and each writes its maximum and its sum into both.
__global__ void __cluster_dims__(2) rows(const float* x, float* out, int N) {
    __shared__ float2 halves[2];
    int t = threadIdx.x, rank = __clusterRelativeBlockRank();
    x += blockIdx.x / 2 * N;
    out += blockIdx.x / 2 * N;
    cluster_sync();
    float most = -FLT_MAX, sum = 0.f;
    for (int i = 32 * rank + t; i < N; i += 64) most = fmaxf(most, x[i]);
    for (int d = 16; d; d /= 2) most = fmaxf(most, __shfl_xor_sync(~0u, most, d));
    for (int i = 32 * rank + t; i < N; i += 64) sum += expf(x[i] - most);
    for (int d = 16; d; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
    if (t < 2) *(float2*)__cluster_map_shared_rank(halves + rank, t) = make_float2(most, sum);
    cluster_sync();
    most = fmaxf(halves[0].x, halves[1].x);
    sum = halves[0].y * expf(halves[0].x - most) + halves[1].y * expf(halves[1].x - most);
    for (int i = 32 * rank + t; i < N; i += 64) out[i] = expf(x[i] - most) / sum;
}

extern "C" void solve(const float* x, float* out, int M, int N) { rows<<<2 * M, 32>>>(x, out, N); }
