#include <cuda_runtime.h>
#include <cuda/barrier>

__global__ void flip(const float* x, float* out, int M, int N) {
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> filled;
    __shared__ float tile[16][17];
    int m0 = blockIdx.y * 16, n0 = blockIdx.x * 16, c = threadIdx.x % 16, r = threadIdx.x / 16;
    if (threadIdx.x == 0) init(&filled, 256);
    __syncthreads();
    if (m0 + r < M && n0 + c < N) tile[r][c] = x[(m0 + r) * N + n0 + c];
    filled.arrive_and_wait();
    if (n0 + r < N && m0 + c < M) out[(n0 + r) * M + m0 + c] = tile[c][r];
}

extern "C" void solve(const float* x, float* out, int M, int N) { flip<<<dim3((N + 15) / 16, (M + 15) / 16), 256>>>(x, out, M, N); }
