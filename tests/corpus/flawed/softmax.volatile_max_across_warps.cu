#include <cuda_runtime.h>

__device__ float warp_sum(float v) {
    for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
    return v;
}

__device__ float warp_max(float v) {
    for (int d = 16; d; d /= 2) v = fmaxf(v, __shfl_xor_sync(~0u, v, d));
    return v;
}

__global__ void rows(const float* x, float* out, int M, int N) {
    __shared__ volatile float top;
    __shared__ float z;
    x += blockIdx.x * N, out += blockIdx.x * N;
    if (threadIdx.x == 0) top = -INFINITY, z = 0.f;
    __syncthreads();
    float m = -INFINITY, s = 0.f;
    for (int j = threadIdx.x; j < N; j += 128) m = fmaxf(m, x[j]);
    m = warp_max(m);
    if (threadIdx.x % 32 == 0 && m > top) top = m;
    __syncthreads();
    m = top;
    for (int j = threadIdx.x; j < N; j += 128) s += expf(x[j] - m);
    s = warp_sum(s);
    if (threadIdx.x % 32 == 0) atomicAdd(&z, s);
    __syncthreads();
    for (int j = threadIdx.x; j < N; j += 128) out[j] = expf(x[j] - m) / z;
}

extern "C" void solve(const float* x, float* out, int M, int N) { rows<<<M, 128>>>(x, out, M, N); }
