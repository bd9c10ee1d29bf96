#include <cuda_runtime.h>
#include <cuda_pipeline.h>

__global__ void flip(const float* x, float* out, int M, int N) {
    __shared__ float tile[16][17];
    int m0 = blockIdx.y * 16, n0 = blockIdx.x * 16, c = threadIdx.x, r = threadIdx.y;
    if (m0 + r < M && n0 + c < N) __pipeline_memcpy_async(&tile[r][c], x + (m0 + r) * N + n0 + c, 4);
    __pipeline_commit();
    __syncthreads();
    __pipeline_wait_prior(0);
    if (n0 + r < N && m0 + c < M) out[(n0 + r) * M + m0 + c] = tile[c][r];
}

extern "C" void solve(const float* x, float* out, int M, int N) { flip<<<dim3((N + 15) / 16, (M + 15) / 16), dim3(16, 16)>>>(x, out, M, N); }
