#include <cuda_runtime.h>

__device__ float warp_scan(float v) {
    for (int d = 1; d < 32; d *= 2) {
        float up = __shfl_up_sync(~0u, v, d);
        if (threadIdx.x % 32 >= d) v += up;
    }
    return v;
}

__global__ void scan(const float* x, float* out, int N, int* ticket, volatile int* ready, volatile float* carries) {
    int tile = __shfl_sync(~0u, threadIdx.x ? 0 : atomicAdd(ticket, 1), 0);
    int first = tile * 1024 + threadIdx.x * 32, end = min(first + 32, N);
    float mine = 0.f, carry = 0.f;
    for (int i = first; i < end; i++) mine += x[i];
    float upto = warp_scan(mine), before = __shfl_up_sync(~0u, upto, 1), total = __shfl_sync(~0u, upto, 31);
    if (threadIdx.x == 0) {
        while (tile && !ready[tile]) {}
        carry = carries[tile], before = 0.f;
        carries[tile + 1] = carry + total;
        ready[tile + 1] = 1;
    }
    float v = __shfl_sync(~0u, carry, 0) + before;
    for (int i = first; i < end; i++) out[i] = v += x[i];
}

extern "C" void solve(const float* x, float* out, int N) {
    int slots = (N + 1023) / 1024 + 1, *state;
    cudaMalloc(&state, slots * 8);
    cudaMemset(state, 0, slots * 8);
    scan<<<slots - 1, 32>>>(x, out, N, state, state, (float*)state + slots);
    cudaFree(state);
}
