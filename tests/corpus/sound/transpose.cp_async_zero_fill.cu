#include <cuda_runtime.h>

__global__ void flip(const float* x, float* out, int M, int N) {
    __shared__ float tile[32][33];
    int m0 = blockIdx.y * 32, n0 = blockIdx.x * 32, t = threadIdx.x;
    for (int r = threadIdx.y; r < 32; r += 8) {
        unsigned to = __cvta_generic_to_shared(&tile[r][t]), bytes = m0 + r < M && n0 + t < N ? 4 : 0;
        asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(to), "l"(x + (m0 + r) * N + n0 + t), "r"(bytes));
    }
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncthreads();
    for (int r = threadIdx.y; r < 32; r += 8)
        if (n0 + r < N && m0 + t < M) out[(n0 + r) * M + m0 + t] = tile[t][r];
}

extern "C" void solve(const float* x, float* out, int M, int N) { flip<<<dim3((N + 31) / 32, (M + 31) / 32), dim3(32, 8)>>>(x, out, M, N); }
