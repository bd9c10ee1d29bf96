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

__global__ void total(const float* x, float* out, int N, volatile unsigned long long* slots) {
    float v = share(x, N);
    if (threadIdx.x == 0) slots[blockIdx.x] = 1ull << 32 | __float_as_uint(v);
    if (blockIdx.x) return;
    unsigned long long word;
    do word = slots[threadIdx.x];
    while (!__syncthreads_and(word >> 32));
    v = warp_sum(__uint_as_float((unsigned)word));
    if (threadIdx.x == 0) *out = v;
}

extern "C" void solve(const float* x, float* out, int N) {
    static unsigned long long* slots;
    if (!slots) cudaMalloc(&slots, 256);
    cudaMemset(slots, 0, 256);
    total<<<32, 32>>>(x, out, N, slots);
}
