#include <cuda_runtime.h>
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>

namespace cg = cooperative_groups;

__device__ float warp_sum(float v) {
    for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
    return v;
}

__global__ void normalise(const float* x, const float* weight, const float* bias, float* out, int M, int N) {
    extern __shared__ float4 stage[];
    auto block = cg::this_thread_block();
    cg::memcpy_async(block, stage, (const float4*)(x + blockIdx.x * N), N * sizeof(float));
    cg::wait(block);
    const float* row = (const float*)stage;
    float s = 0.f, q = 0.f;
    for (int j = threadIdx.x; j < N; j += 32) s += row[j];
    s = warp_sum(s) / N;
    for (int j = threadIdx.x; j < N; j += 32) q += (row[j] - s) * (row[j] - s);
    float rstd = rsqrtf(warp_sum(q) / N + 1e-5f);
    for (int j = threadIdx.x; j < N; j += 32) out[blockIdx.x * N + j] = (row[j] - s) * rstd * weight[j] + bias[j];
}

extern "C" void solve(const float* x, const float* weight, const float* bias, float* out, int M, int N) { normalise<<<M, 32, N * sizeof(float)>>>(x, weight, bias, out, M, N); }
