#include <cuda_runtime.h>

__device__ float warp_sum(float v) {
    for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
    return v;
}

// The sum of this warp's share of x, in every lane.
__device__ float share(const float* x, int n) {
    float v = 0.f;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) v += x[i];
    return warp_sum(v);
}

__device__ unsigned count;
__device__ float running;

__global__ void total(const float* x, float* out, int N) {
    float v = share(x, N);
    if (threadIdx.x) return;
    atomicAdd(&running, v);
    if (atomicInc(&count, gridDim.x - 1) == gridDim.x - 1) *out = atomicExch(&running, 0.f);
}

extern "C" void solve(const float* x, float* out, int N) { total<<<min((N + 255) / 256, 256), 32>>>(x, out, N); }
