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

__device__ int lock;

__global__ void total(const float* x, float* out, int N) {
    float v = share(x, N);
    if (threadIdx.x % 32) return;
    while (atomicCAS(&lock, 0, 1)) {}
    __threadfence();
    *out += v;
    __threadfence();
    atomicExch(&lock, 0);
}

extern "C" void solve(const float* x, float* out, int N) {
    cudaMemset(out, 0, sizeof(float));
    total<<<min((N + 1023) / 1024, 128), 128>>>(x, out, N);
}
