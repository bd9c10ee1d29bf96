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

__device__ unsigned arrived;
__device__ float partial[128];

__global__ void total(const float* x, float* out, int N, unsigned goal) {
    float v = share(x, N);
    if (threadIdx.x % 32 == 0) partial[blockIdx.x * 4 + threadIdx.x / 32] = v;
    __syncthreads();
    if (threadIdx.x == 0) {
        asm volatile("red.release.gpu.add.u32 [%0], 1;" ::"l"(&arrived) : "memory");
        unsigned seen;
        do asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(&arrived) : "memory");
        while (seen != goal);
    }
    __syncthreads();
    if (blockIdx.x || threadIdx.x >= 32) return;
    v = 0.f;
    for (int i = threadIdx.x; i < 128; i += 32) v += partial[i];
    v = warp_sum(v);
    if (threadIdx.x == 0) *out = v;
}

extern "C" void solve(const float* x, float* out, int N) {
    static unsigned goal;
    goal += 32;
    total<<<32, 128>>>(x, out, N, goal);
}
