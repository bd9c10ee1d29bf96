#include <cuda_runtime.h>

__device__ float warp_sum(float v) {
    for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
    return v;
}

__global__ void total(const float* x, float* out, int N) {
    int i = blockIdx.x * 256 + threadIdx.x;
    float v;
    if (i < N) v = x[i];
    v = warp_sum(v);
    if (threadIdx.x % 32 == 0) atomicAdd(out, v);
}

extern "C" void solve(const float* x, float* out, int N) {
    cudaMemset(out, 0, sizeof(float));
    total<<<(N + 255) / 256, 256>>>(x, out, N);
}
