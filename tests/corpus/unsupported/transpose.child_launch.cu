#include <cuda_runtime.h>

__global__ void flip(const float* x, float* out, int M, int N) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < M * N) out[i] = x[i % M * N + i / M];
}

// A launch from a kernel, for which nvcc needs -rdc=true.
__global__ void parent(const float* x, float* out, int M, int N) { flip<<<(M * N + 255) / 256, 256>>>(x, out, M, N); }

extern "C" void solve(const float* x, float* out, int M, int N) { parent<<<1, 1>>>(x, out, M, N); }
