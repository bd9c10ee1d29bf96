#include <cuda_runtime.h>

__device__ float warp_sum(float v) {
    for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
    return v;
}

__device__ float block_mean(float v, float* slots, int n) {
    slots[threadIdx.x / 32] = warp_sum(v);
    __syncthreads();
    slots[4] = (slots[0] + slots[1] + slots[2] + slots[3]) / n;
    return ((volatile float*)slots)[4];
}

__global__ void normalise(const float* x, const float* weight, const float* bias, float* out, int M, int N) {
    __shared__ float slots[2][5];
    x += blockIdx.x * N, out += blockIdx.x * N;
    float s = 0.f, q = 0.f;
    for (int j = threadIdx.x; j < N; j += 128) s += x[j];
    float mean = block_mean(s, slots[0], N);
    for (int j = threadIdx.x; j < N; j += 128) q += (x[j] - mean) * (x[j] - mean);
    float rstd = rsqrtf(block_mean(q, slots[1], N) + 1e-5f);
    for (int j = threadIdx.x; j < N; j += 128) out[j] = (x[j] - mean) * rstd * weight[j] + bias[j];
}

extern "C" void solve(const float* x, const float* weight, const float* bias, float* out, int M, int N) { normalise<<<M, 128>>>(x, weight, bias, out, M, N); }
