#include <cuda_runtime.h>

__global__ void rows(const float* x, float* out, int M, int N) {
    int row = blockIdx.x * 64 + threadIdx.x;
    if (row >= M) return;
    x += row * N, out += row * N;
    float m = x[0], z = 0.f;
    for (int j = 0; j < N; j++) {
        float top = fmaxf(m, x[j]);
        z = z * expf(m - top) + expf(x[j] - top);
        m = top;
    }
    float lse = m + logf(z);
    for (int j = 0; j < N; j++) out[j] = expf(x[j] - lse);
}

extern "C" void solve(const float* x, float* out, int M, int N) { rows<<<(M + 63) / 64, 64>>>(x, out, M, N); }
