#include <cuda_runtime.h>
#include <cuda/atomic>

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
__device__ float partial[256];

__global__ void total(const float* x, float* out, int N) {
    float v = share(x, N);
    if (threadIdx.x) return;
    partial[blockIdx.x] = v;
    cuda::atomic_ref<unsigned, cuda::thread_scope_device> arrived(count);
    if (arrived.fetch_add(1, cuda::memory_order_release) != gridDim.x - 1) return;
    v = 0.f;
    for (int i = 0; i < gridDim.x; i++) v += partial[i];
    *out = v;
    count = 0;
}

extern "C" void solve(const float* x, float* out, int N) { total<<<min((N + 255) / 256, 256), 32>>>(x, out, N); }
