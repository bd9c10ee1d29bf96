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
__device__ volatile float partial[32];

__global__ void total(const float* x, float* out, int N) {
    __shared__ bool last;
    float v = share(x, N);
    if (threadIdx.x == 0) {
        partial[blockIdx.x] = v;
        last = atomicInc(&count, 31) == 31;
    }
    __syncthreads();
    if (!last) return;
    v = warp_sum(partial[threadIdx.x]);
    if (threadIdx.x == 0) *out = v;
}

extern "C" void solve(const float* x, float* out, int N) { total<<<32, 32>>>(x, out, N); }
