#include <cuda_runtime.h>

__global__ void flip(const float* x, float* out, int M, int N) {
    __shared__ int offset[16];
    int m = blockIdx.x * 16 + threadIdx.x, n = blockIdx.y * 16 + threadIdx.y;
    if (threadIdx.y == 0 && m < M) offset[threadIdx.x] = m * N;
    __syncthreads();
    float v = ((const volatile float*)x)[offset[threadIdx.x] + min(n, N - 1)];
    if (m < M && n < N) out[n * M + m] = v;
}

extern "C" void solve(const float* x, float* out, int M, int N) { flip<<<dim3((M + 15) / 16, (N + 15) / 16), dim3(16, 16)>>>(x, out, M, N); }
