#include <cuda_runtime.h>

__device__ float gelu(float v) { return 0.5f * v * (1.f + erff(v * 0.70710678f)); }

__global__ void rows(const float* x, const float* bias, float* out, int M, int N) {
    __shared__ float stage[32];
    int lane = threadIdx.x % 32;
    for (int first = 0; first < N; first += 32) {
        int j = first + lane;
        if (threadIdx.x < 32) {
            if (first) asm volatile("bar.sync 2, 64;" ::: "memory");
            if (j < N) stage[lane] = x[blockIdx.x * N + j] + bias[j];
            asm volatile("bar.arrive 1, 64;" ::: "memory");
        } else {
            asm volatile("bar.sync 1, 64;" ::: "memory");
            if (j < N) out[blockIdx.x * N + j] = gelu(stage[lane]);
            if (first + 32 < N) asm volatile("bar.arrive 2, 64;" ::: "memory");
        }
    }
}

extern "C" void solve(const float* x, const float* bias, float* out, int M, int N) { rows<<<M, 64>>>(x, bias, out, M, N); }
