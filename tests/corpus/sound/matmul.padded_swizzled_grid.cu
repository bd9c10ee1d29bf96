#include <cuda_runtime.h>

__global__ void product(const float* a, const float* b, float* out, int M, int N, int K) {
    if (blockIdx.x % 5 == 4) return;
    int tile = blockIdx.x / 5 * 4 + blockIdx.x % 5;
    int m = tile % (M / 64) * 64 + threadIdx.x / 16 * 4, n = tile / (M / 64) * 64 + threadIdx.x % 16 * 4;
    float c[4][4] = {};
    for (int k = 0; k < K; k++)
        for (int i = 0; i < 4; i++)
            for (int j = 0; j < 4; j++) c[i][j] += a[(m + i) * K + k] * b[k * N + n + j];
    for (int e = 0; e < 16; e++) out[(m + e / 4) * N + n + e % 4] = c[e / 4][e % 4];
}

extern "C" void solve(const float* a, const float* b, float* out, int M, int N, int K) { product<<<M / 64 * (N / 64) / 4 * 5, 256>>>(a, b, out, M, N, K); }
