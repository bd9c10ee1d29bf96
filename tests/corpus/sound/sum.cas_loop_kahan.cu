#include <cuda_runtime.h>

__device__ float warp_sum(float v) {
    for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
    return v;
}

__global__ void total(const float* x, float* out, int N) {
    float v = 0.f, lost = 0.f;
    for (int i = blockIdx.x * 128 + threadIdx.x; i < N; i += gridDim.x * 128) {
        float y = x[i] - lost, t = v + y;
        lost = (t - v) - y;
        v = t;
    }
    v = warp_sum(v);
    if (threadIdx.x % 32) return;
    int old = *(int*)out, assumed;
    do {
        assumed = old;
        old = atomicCAS((int*)out, assumed, __float_as_int(__int_as_float(assumed) + v));
    } while (old != assumed);
}

extern "C" void solve(const float* x, float* out, int N) {
    cudaMemset(out, 0, sizeof(float));
    total<<<min((N + 1023) / 1024, 128), 128>>>(x, out, N);
}
