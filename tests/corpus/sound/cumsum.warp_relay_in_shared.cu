#include <cuda_runtime.h>

__device__ float warp_scan(float v) {
    for (int d = 1; d < 32; d *= 2) {
        float up = __shfl_up_sync(~0u, v, d);
        if (threadIdx.x % 32 >= d) v += up;
    }
    return v;
}

__global__ void scan(const float* x, float* out, int N) {
    __shared__ volatile int turn;
    __shared__ float carry;
    if (threadIdx.x == 0) turn = 0, carry = 0.f;
    __syncthreads();
    for (int tile = threadIdx.x / 32; tile * 2048 < N; tile += 4) {
        int first = tile * 2048 + threadIdx.x % 32 * 64, end = min(first + 64, N);
        float mine = 0.f, start = 0.f;
        for (int i = first; i < end; i++) mine += x[i];
        float upto = warp_scan(mine), before = __shfl_up_sync(~0u, upto, 1);
        if (threadIdx.x % 32 == 31) {
            while (turn != tile) {}
            __threadfence_block();
            start = carry;
            carry = start + upto;
            __threadfence_block();
            turn = tile + 1;
        }
        float v = __shfl_sync(~0u, start, 31) + (threadIdx.x % 32 ? before : 0.f);
        for (int i = first; i < end; i++) out[i] = v += x[i];
    }
}

extern "C" void solve(const float* x, float* out, int N) { scan<<<1, 128>>>(x, out, N); }
