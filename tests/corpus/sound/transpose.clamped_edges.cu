#include <cuda_runtime.h>

__global__ void flip(const float* x, float* out, int M, int N) {
    int m = min(blockIdx.x * 16 + threadIdx.x, M - 1), n = min(blockIdx.y * 16 + threadIdx.y, N - 1);
    out[n * M + m] = x[m * N + n];
}

extern "C" void solve(const float* x, float* out, int M, int N) { flip<<<dim3(M / 16 + 1, N / 16 + 1), dim3(16, 16)>>>(x, out, M, N); }
