#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda::wmma;

__global__ void product(const half* a, const half* b, half* out, int M, int N, int K) {
    __shared__ __align__(32) half sa[16][18];
    fragment<matrix_a, 16, 16, 16, half, row_major> fa;
    fragment<matrix_b, 16, 16, 16, half, row_major> fb;
    fragment<accumulator, 16, 16, 16, float> c;
    __shared__ __align__(32) float sc[256];
    fill_fragment(c, 0.f);
    for (int k = 0; k < K; k += 16) {
        for (int e = threadIdx.x; e < 256; e += 32) sa[e / 16][e % 16] = a[(blockIdx.y * 16 + e / 16) * K + k + e % 16];
        __syncthreads();
        load_matrix_sync(fa, &sa[0][0], 18);
        load_matrix_sync(fb, b + k * N + blockIdx.x * 16, N);
        mma_sync(c, fa, fb, c);
        __syncthreads();
    }
    store_matrix_sync(sc, c, 16, mem_row_major);
    __syncthreads();
    for (int e = threadIdx.x; e < 256; e += 32) out[(blockIdx.y * 16 + e / 16) * N + blockIdx.x * 16 + e % 16] = sc[e];
}

extern "C" void solve(const half* a, const half* b, half* out, int M, int N, int K) { product<<<dim3(N / 16, M / 16), 32>>>(a, b, out, M, N, K); }
