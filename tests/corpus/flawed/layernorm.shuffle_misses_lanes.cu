#include <cuda_runtime.h>

__device__ float warp_sum(float v) {
    for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
    return v;
}

__device__ float block_sum(float v, float* total, int N) {
    if (threadIdx.x < N) {
        v = warp_sum(v);
        if (threadIdx.x % 32 == 0) atomicAdd(total, v);
    }
    __syncthreads();
    return *total;
}

__global__ void normalise(const float* x, const float* weight, const float* bias, float* out, int M, int N) {
    __shared__ float totals[2];
    x += blockIdx.x * N, out += blockIdx.x * N;
    if (threadIdx.x < 2) totals[threadIdx.x] = 0.f;
    __syncthreads();
    float s = 0.f, q = 0.f;
    for (int j = threadIdx.x; j < N; j += 128) s += x[j];
    s = block_sum(s, totals, N) / N;
    for (int j = threadIdx.x; j < N; j += 128) q += (x[j] - s) * (x[j] - s);
    float rstd = rsqrtf(block_sum(q, totals + 1, N) / N + 1e-5f);
    for (int j = threadIdx.x; j < N; j += 128) out[j] = (x[j] - s) * rstd * weight[j] + bias[j];
}

extern "C" void solve(const float* x, const float* weight, const float* bias, float* out, int M, int N) { normalise<<<M, 128>>>(x, weight, bias, out, M, N); }
