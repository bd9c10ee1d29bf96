#include <cuda_runtime.h>

__global__ void flip(const float* x, float* out, int M, int N) {
    int i = blockIdx.y * 1024 + threadIdx.x;
    if (i < M * N) out[i] = x[i % M * N + i / M];
}

extern "C" void solve(const float* x, float* out, int M, int N) { flip<<<dim3(1, (M * N + 1023) / 1024), 1024>>>(x, out, M, N); }
