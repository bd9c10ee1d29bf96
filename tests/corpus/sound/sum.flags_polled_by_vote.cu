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

__global__ void total(const float* x, float* out, int N, volatile int* ready, float* partial) {
    float v = share(x, N);
    if (threadIdx.x == 0) {
        partial[blockIdx.x] = v;
        __threadfence();
        ready[blockIdx.x] = 1;
    }
    if (blockIdx.x) return;
    while (!__all_sync(~0u, ready[threadIdx.x])) {}
    __threadfence();
    __syncwarp();
    if (threadIdx.x) return;
    v = 0.f;
    for (int i = 0; i < 32; i++) v += partial[i];
    *out = v;
}

extern "C" void solve(const float* x, float* out, int N) {
    static int* scratch;
    if (!scratch) cudaMalloc(&scratch, 256);
    cudaMemset(scratch, 0, 128);
    total<<<32, 32>>>(x, out, N, scratch, (float*)scratch + 32);
}
