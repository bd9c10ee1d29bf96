#include <cuda_runtime.h>

__global__ void rows(const float* x, const float* bias, float* out, int M, int N) {
    __shared__ float tile[256];
    int t = threadIdx.x, j = blockIdx.y * 256 + t;
    if (j < N) tile[t] = x[blockIdx.x * N + j] + bias[j];
    __syncthreads();
    float v = tile[255 - t];
    tile[255 - t] = 0.5f * v * erfcf(v * -0.70710678f);
    __syncthreads();
    if (j < N) out[blockIdx.x * N + j] = tile[t];
}

extern "C" void solve(const float* x, const float* bias, float* out, int M, int N) { rows<<<dim3(M, (N + 255) / 256), 256>>>(x, bias, out, M, N); }
