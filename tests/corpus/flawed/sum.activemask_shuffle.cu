#include <cuda_runtime.h>

__global__ void total(const float* x, float* out, int N) {
    float v = 0.f;
    for (int i = blockIdx.x * 128 + threadIdx.x; i < N; i += gridDim.x * 128) v += x[i];
    unsigned mask = __activemask();
    for (int d = 16; d; d /= 2) v += __shfl_down_sync(mask, v, d);
    if (threadIdx.x % 32 == 0) atomicAdd(out, v);
}

extern "C" void solve(const float* x, float* out, int N) {
    cudaMemset(out, 0, sizeof(float));
    total<<<min((N + 1023) / 1024, 128), 128>>>(x, out, N);
}
