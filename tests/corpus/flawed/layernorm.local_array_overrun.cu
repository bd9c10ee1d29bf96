#include <cuda_runtime.h>

__device__ float warp_sum(float v) {
    for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
    return v;
}

__global__ void normalise(const float* x, const float* weight, const float* bias, float* out, int M, int N) {
    float kept[96], centred[128], s = 0.f, q = 0.f;
    x += blockIdx.x * N, out += blockIdx.x * N;
    int count = (N - (int)threadIdx.x + 31) / 32;
    for (int i = 0; i < count; i++) s += kept[i] = x[i * 32 + threadIdx.x];
    float mean = warp_sum(s) / N;
    for (int i = count - 1; i >= 0; i--) centred[i] = kept[i] - mean, q += centred[i] * centred[i];
    float rstd = rsqrtf(warp_sum(q) / N + 1e-5f);
    for (int i = 0, j = threadIdx.x; i < count; i++, j += 32) out[j] = centred[i] * rstd * weight[j] + bias[j];
}

extern "C" void solve(const float* x, const float* weight, const float* bias, float* out, int M, int N) { normalise<<<M, 32>>>(x, weight, bias, out, M, N); }
