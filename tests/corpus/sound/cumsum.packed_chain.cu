#include <cuda_runtime.h>

__device__ float warp_scan(float v) {
    for (int d = 1; d < 32; d *= 2) {
        float up = __shfl_up_sync(~0u, v, d);
        if (threadIdx.x % 32 >= d) v += up;
    }
    return v;
}

__global__ void scan(const float* x, float* out, int N, volatile unsigned long long* link) {
    int tile = threadIdx.x ? 0 : atomicAdd((int*)link, 1);
    tile = __shfl_sync(~0u, tile, 0);
    int first = tile * 1024 + threadIdx.x * 32, end = min(first + 32, N);
    float mine = 0.f, carry = 0.f;
    for (int i = first; i < end; i++) mine += x[i];
    float upto = warp_scan(mine);
    if (threadIdx.x == 31) {
        unsigned long long word = 0;
        while (tile && !(word >> 32)) word = link[tile];
        carry = __uint_as_float((unsigned)word);
        link[tile + 1] = 1ull << 32 | __float_as_uint(carry + upto);
    }
    float v = __shfl_sync(~0u, carry, 31) + (upto - mine);
    for (int i = first; i < end; i++) out[i] = v += x[i];
}

extern "C" void solve(const float* x, float* out, int N) {
    int tiles = (N + 1023) / 1024;
    unsigned long long* link;
    cudaMalloc(&link, (tiles + 1) * 8);
    cudaMemset(link, 0, (tiles + 1) * 8);
    scan<<<tiles, 32>>>(x, out, N, link);
    cudaFree(link);
}
