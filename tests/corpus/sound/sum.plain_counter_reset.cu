#include <cuda_runtime.h>

__device__ unsigned finished;
__device__ float partial[64];

__global__ void total(const float* x, float* out, int n) {
    float v = 0.f;
    for (int i = blockIdx.x * 32 + threadIdx.x; i < n; i += gridDim.x * 32) v += x[i];
    for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
    if (threadIdx.x) return;
    partial[blockIdx.x] = v;
    __threadfence();
    if (atomicAdd(&finished, 1) != gridDim.x - 1) return;
    __threadfence();
    v = 0.f;
    for (int i = 0; i < gridDim.x; i++) v += partial[i];
    *out = v;
    finished = 0;
}

extern "C" void solve(const float* x, float* out, int N) { total<<<min((N + 255) / 256, 64), 32>>>(x, out, N); }
