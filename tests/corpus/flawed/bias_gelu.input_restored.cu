#include <cuda_runtime.h>

__device__ float gelu(float v) { return 0.5f * v * (1.f + erff(v * 0.70710678f)); }

__global__ void rows(volatile float* x, const float* bias, float* out, int N) {
    for (int j = threadIdx.x, at = blockIdx.x * N + j; j < N; j += 256, at += 256) {
        float old = x[at];
        x[at] = old + bias[j];
        out[at] = gelu(x[at]);
        x[at] = old;
    }
}

extern "C" void solve(const float* x, const float* bias, float* out, int M, int N) { rows<<<M, 256>>>((float*)x, bias, out, N); }
