#include <cuda_runtime.h>

__device__ float warp_sum(float v) {
    for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
    return v;
}

__global__ void normalise(const float* x, const float* weight, const float* bias, float* out, int M, int N) {
    __shared__ float mean;
    x += blockIdx.x * N, out += blockIdx.x * N;
    float s = 0.f, q = 0.f;
    for (int j = threadIdx.x; j < N; j += 32) s += x[j];
    s = warp_sum(s) / N;
    if (threadIdx.x == 0) mean = s;
    for (int j = threadIdx.x; j < N; j += 32) q += (x[j] - s) * (x[j] - s);
    float rstd = rsqrtf(warp_sum(q) / N + 1e-5f);
    for (int j = threadIdx.x; j < N; j += 32) out[j] = (x[j] - mean) * rstd * weight[j] + bias[j];
}

extern "C" void solve(const float* x, const float* weight, const float* bias, float* out, int M, int N) { normalise<<<M, 32>>>(x, weight, bias, out, M, N); }
