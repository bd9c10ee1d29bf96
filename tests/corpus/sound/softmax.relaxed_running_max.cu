#include <cuda_runtime.h>
#include <cuda/atomic>

__device__ float warp_sum(float v) {
    for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
    return v;
}

__device__ int ordered(int bits) { return bits < 0 ? bits ^ 0x7fffffff : bits; }

__global__ void rows(const float* x, float* out, int M, int N) {
    __shared__ int top;
    __shared__ float z;
    x += blockIdx.x * N, out += blockIdx.x * N;
    if (threadIdx.x == 0) top = -0x7fffffff, z = 0.f;
    __syncthreads();
    int key = cuda::atomic_ref<int, cuda::thread_scope_block>(top).load(cuda::memory_order_relaxed);
    for (int j = threadIdx.x; j < N; j += 128) key = max(key, ordered(__float_as_int(x[j])));
    atomicMax(&top, key);
    __syncthreads();
    float m = __int_as_float(ordered(top)), s = 0.f;
    for (int j = threadIdx.x; j < N; j += 128) s += expf(x[j] - m);
    s = warp_sum(s);
    if (threadIdx.x % 32 == 0) atomicAdd(&z, s);
    __syncthreads();
    for (int j = threadIdx.x; j < N; j += 128) out[j] = expf(x[j] - m) / z;
}

extern "C" void solve(const float* x, float* out, int M, int N) { rows<<<M, 128>>>(x, out, M, N); }
