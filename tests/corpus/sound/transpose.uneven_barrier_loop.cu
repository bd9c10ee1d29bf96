#include <cuda_runtime.h>

// Neighbouring threads exchange nothing; the barrier only keeps a row's threads together.
__global__ void flip(const float* x, float* out, int M, int N) {
    for (int n = threadIdx.x; n < N; n += 128) {
        out[(size_t)n * M + blockIdx.x] = x[(size_t)blockIdx.x * N + n];
        __syncthreads();
    }
}

extern "C" void solve(const float* x, float* out, int M, int N) { flip<<<M, 128>>>(x, out, M, N); }
