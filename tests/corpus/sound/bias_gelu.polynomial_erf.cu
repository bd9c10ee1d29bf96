#include <cuda_runtime.h>

__global__ void rows(const float* x, const float* bias, float* out, int M, int N) {
    for (int j = threadIdx.x; j < N; j += 256) {
        float v = x[blockIdx.x * N + j] + bias[j], u = fabsf(v) * 0.70710678f, t = 1.f / (1.f + 0.3275911f * u);
        float p = t * (0.254829592f + t * (-0.284496736f + t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f))));
        out[blockIdx.x * N + j] = 0.5f * v * (1.f + copysignf(1.f - p * expf(-u * u), v));
    }
}

extern "C" void solve(const float* x, const float* bias, float* out, int M, int N) { rows<<<M, 256>>>(x, bias, out, M, N); }
