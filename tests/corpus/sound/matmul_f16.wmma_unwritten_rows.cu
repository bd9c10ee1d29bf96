#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda::wmma;

__global__ void product(const half* a, const half* b, half* out, int M, int N, int K) {
    __shared__ __align__(32) half sa[256];
    __shared__ __align__(32) float sc[256];
    fragment<matrix_a, 16, 16, 16, half, row_major> fa;
    fragment<matrix_b, 16, 16, 16, half, row_major> fb;
    fragment<accumulator, 16, 16, 16, float> c;
    fill_fragment(c, 0.f);
    int t = threadIdx.x, row = blockIdx.y * 8 + t / 4;
    for (int k = 0; k < K; k += 16) {
        ((uint2*)sa)[t] = *(const uint2*)&a[row * K + k + t % 4 * 4];
        __syncwarp();
        load_matrix_sync(fa, sa, 16);
        load_matrix_sync(fb, b + k * N + blockIdx.x * 16, N);
        mma_sync(c, fa, fb, c);
    }
    store_matrix_sync(sc, c, 16, mem_row_major);
    __syncwarp();
    for (int i = 0; i < 4; i++) out[row * N + blockIdx.x * 16 + t % 4 * 4 + i] = __float2half(sc[t * 4 + i]);
}

extern "C" void solve(const half* a, const half* b, half* out, int M, int N, int K) { product<<<dim3(N / 16, M / 8), 32>>>(a, b, out, M, N, K); }
