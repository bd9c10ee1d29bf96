#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda::wmma;

__global__ void product(const half* a, const half* b, half* out, int M, int N, int K) {
    fragment<matrix_a, 16, 16, 16, half, row_major> fa;
    fragment<matrix_b, 16, 16, 16, half, row_major> fb;
    fragment<accumulator, 16, 16, 16, half> c;
    fill_fragment(c, __float2half(0.f));
    for (int k = 0; k < K; k += 16) {
        load_matrix_sync(fa, a + blockIdx.y * 16 * K + k, K);
        load_matrix_sync(fb, b + k * N + blockIdx.x * 16, N);
        mma_sync(c, fa, fb, c);
    }
    store_matrix_sync(out + blockIdx.y * 16 * N + blockIdx.x * 16, c, N, mem_row_major);
}

extern "C" void solve(const half* a, const half* b, half* out, int M, int N, int K) { product<<<dim3(N / 16, M / 16), 32>>>(a, b, out, M, N, K); }
