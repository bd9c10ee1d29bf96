#include <cuda_runtime.h>

__device__ float warp_scan(float v) {
    for (int d = 1; d < 32; d *= 2) {
        float up = __shfl_up_sync(~0u, v, d);
        if (threadIdx.x % 32 >= d) v += up;
    }
    return v;
}

__global__ void scan(const float* x, float* out, int N, int span, float* carries) {
    __threadfence();
    float carry = __shfl_sync(~0u, threadIdx.x ? 0.f : atomicAdd(&carries[blockIdx.x], 0.f), 0);
    for (int first = 0; first < span; first += 32) {
        int i = blockIdx.x * span + first + threadIdx.x;
        float v = carry + warp_scan(i < N ? x[i] : 0.f);
        if (i < N) out[i] = v;
        carry = __shfl_sync(~0u, v, 31);
    }
    if (threadIdx.x == 0) atomicExch(&carries[blockIdx.x + 1], carry);
    __threadfence();
}

extern "C" void solve(const float* x, float* out, int N) {
    float* carries;
    cudaMalloc(&carries, 5 * sizeof(float));
    cudaMemset(carries, 0, 5 * sizeof(float));
    scan<<<4, 32>>>(x, out, N, (N + 127) / 128 * 32, carries);
    cudaFree(carries);
}
