#include <cuda_runtime.h>

__device__ int next_tile;

__global__ void product(const float* a, const float* b, float* out, int M, int N, int K) {
    __shared__ int tile;
    for (;;) {
        if (threadIdx.x == 0) tile = atomicAdd(&next_tile, 1);
        __syncthreads();
        int m = tile / (N / 64) * 64 + threadIdx.x / 16 * 4, n = tile % (N / 64) * 64 + threadIdx.x % 16 * 4;
        if (m >= M) return;
        float c[4][4] = {};
        for (int k = 0; k < K; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) c[i][j] += a[(m + i) * K + k] * b[k * N + n + j];
        for (int e = 0; e < 16; e++) out[(m + e / 4) * N + n + e % 4] = c[e / 4][e % 4];
        __syncthreads();
    }
}

extern "C" void solve(const float* a, const float* b, float* out, int M, int N, int K) {
    int zero = 0;
    cudaMemcpyToSymbol(next_tile, &zero, sizeof zero);
    product<<<132, 256>>>(a, b, out, M, N, K);
}
