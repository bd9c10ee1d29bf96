#include <cuda_runtime.h>

__global__ void rows(const float* x, float* out, int M, int N) {
    const float LOG2E = 1.44269504f;
    int row = blockIdx.x * 16 + threadIdx.x / 8, lane = threadIdx.x % 8;
    if (row >= M) return;
    unsigned mask = 0xffu << (threadIdx.x & 24);
    x += row * N, out += row * N;
    float m = -INFINITY, z = 0.f;
    for (int j = lane; j < N; j += 8) m = fmaxf(m, x[j]);
    for (int d = 4; d; d /= 2) m = fmaxf(m, __shfl_xor_sync(mask, m, d, 8));
    m *= LOG2E;
    for (int j = lane; j < N; j += 8) z += exp2f(fmaf(x[j], LOG2E, -m));
    for (int d = 4; d; d /= 2) z += __shfl_xor_sync(mask, z, d, 8);
    for (int j = lane; j < N; j += 8) out[j] = __fdividef(exp2f(fmaf(x[j], LOG2E, -m)), z);
}

extern "C" void solve(const float* x, float* out, int M, int N) { rows<<<(M + 15) / 16, 128>>>(x, out, M, N); }
