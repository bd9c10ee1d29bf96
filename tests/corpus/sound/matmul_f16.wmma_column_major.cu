#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda::wmma;

__global__ void product(const half* a, const half* b, half* out, int M, int N, int K) {
    __shared__ __align__(32) float tile[8][32];
    int m0 = blockIdx.y * 8, n0 = blockIdx.x * 32;
    fragment<matrix_a, 32, 8, 16, half, col_major> fb;
    fragment<matrix_b, 32, 8, 16, half, col_major> fa;
    fragment<accumulator, 32, 8, 16, float> c;
    fill_fragment(c, 0.f);
    for (int k = 0; k < K; k += 16) {
        load_matrix_sync(fb, b + k * N + n0, N);
        load_matrix_sync(fa, a + m0 * K + k, K);
        mma_sync(c, fb, fa, c);
    }
    store_matrix_sync(&tile[0][0], c, 32, mem_col_major);
    __syncwarp();
    for (int r = 0; r < 8; r++) out[(m0 + r) * N + n0 + threadIdx.x] = __float2half(tile[r][threadIdx.x]);
}

extern "C" void solve(const half* a, const half* b, half* out, int M, int N, int K) { product<<<dim3(N / 32, M / 8), 32>>>(a, b, out, M, N, K); }
