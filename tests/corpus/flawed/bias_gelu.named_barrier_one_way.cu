#include <cuda_runtime.h>

__device__ float gelu(float v) { return 0.5f * v * (1.f + erff(v * 0.70710678f)); }

__global__ void rows(const float* x, const float* bias, float* out, int M, int N) {
    __shared__ float stage[32];
    int lane = threadIdx.x % 32;
    for (int first = 0; first < N; first += 32) {
        int j = first + lane;
        if (threadIdx.x >= 32 && j < N) stage[lane] = x[blockIdx.x * N + j] + bias[j];
        asm volatile("bar.sync 1, 64;" ::: "memory");
        if (threadIdx.x < 32 && j < N) out[blockIdx.x * N + j] = gelu(stage[lane]);
    }
}

extern "C" void solve(const float* x, const float* bias, float* out, int M, int N) { rows<<<M, 64>>>(x, bias, out, M, N); }
