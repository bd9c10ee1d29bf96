// whet's starting kernel for matmul_f16: shipped with whet, and not written by the model of this run.
// A block computes BM x BN results from tiles BK deep in shared memory, and a warp WM x WN of them on tensor cores.
#include <cuda_fp16.h>
#include <mma.h>

// @tune BM 64 128
#ifndef BM
#define BM 64
#endif
// @tune BN 64 128
#ifndef BN
#define BN 64
#endif
// @tune BK 32 64
#ifndef BK
#define BK 32
#endif
// @tune WM 32 64
#ifndef WM
#define WM 32
#endif
// @tune WN 32 64
#ifndef WN
#define WN 32
#endif

using namespace nvcuda;

constexpr int WARPS = (BM / WM) * (BN / WN), THREADS = WARPS * 32;
// Eight more halves a row keep the rows 16-byte aligned, and spread them over the banks.
constexpr int A_PITCH = BK + 8, B_PITCH = BN + 8;

union __align__(32) Shared {
    struct {
        unsigned short a[BM * A_PITCH], b[BK * B_PITCH];
    } tiles;
    float results[WARPS][16 * 16];
};

template <int ROWS, int COLUMNS, int PITCH> __device__ void load_tile(half *tile, const half *from, size_t pitch) {
    for (unsigned i = threadIdx.x * 8; i < ROWS * COLUMNS; i += THREADS * 8)
        *(uint4 *)(tile + i / COLUMNS * PITCH + i % COLUMNS) =
            *(const uint4 *)(from + i / COLUMNS * pitch + i % COLUMNS);
}

// A fragment's layout is unspecified, so it goes through shared memory to be narrowed.
template <class Fragment> __device__ void store_narrowed(half *out, size_t pitch, const Fragment &sum, float *staging) {
    wmma::store_matrix_sync(staging, sum, 16, wmma::mem_row_major);
    __syncwarp();
    for (int i = threadIdx.x % 32 * 2; i < 16 * 16; i += 64)
        *(half2 *)(out + i / 16 * pitch + i % 16) = __floats2half2_rn(staging[i], staging[i + 1]);
    __syncwarp();
}

__global__ void __launch_bounds__(THREADS)
    matmul(const half *__restrict__ a, const half *__restrict__ b, half *__restrict__ out, int n, int k) {
    __shared__ Shared shared;
    half *a_tile = (half *)shared.tiles.a, *b_tile = (half *)shared.tiles.b;
    int warp = threadIdx.x / 32, row = warp / (BN / WN) * WM, column = warp % (BN / WN) * WN;

    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[WM / 16][WN / 16];
#pragma unroll
    for (int r = 0; r < WM / 16; r++)
#pragma unroll
        for (int c = 0; c < WN / 16; c++) wmma::fill_fragment(sums[r][c], 0.0f);

    for (int depth = 0; depth < k; depth += BK) {
        load_tile<BM, BK, A_PITCH>(a_tile, a + (size_t)blockIdx.y * BM * k + depth, k);
        load_tile<BK, BN, B_PITCH>(b_tile, b + (size_t)depth * n + blockIdx.x * BN, n);
        __syncthreads();
#pragma unroll
        for (int i = 0; i < BK; i += 16) {
            wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left[WM / 16];
#pragma unroll
            for (int r = 0; r < WM / 16; r++)
                wmma::load_matrix_sync(left[r], a_tile + (row + r * 16) * A_PITCH + i, A_PITCH);
#pragma unroll
            for (int c = 0; c < WN / 16; c++) {
                wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> right;
                wmma::load_matrix_sync(right, b_tile + i * B_PITCH + column + c * 16, B_PITCH);
#pragma unroll
                for (int r = 0; r < WM / 16; r++) wmma::mma_sync(sums[r][c], left[r], right, sums[r][c]);
            }
        }
        __syncthreads();
    }

    out += ((size_t)blockIdx.y * BM + row) * n + blockIdx.x * BN + column;
#pragma unroll
    for (int r = 0; r < WM / 16; r++)
#pragma unroll
        for (int c = 0; c < WN / 16; c++)
            store_narrowed(out + (size_t)r * 16 * n + c * 16, n, sums[r][c], shared.results[warp]);
}

extern "C" void solve(const half *a, const half *b, half *out, int M, int N, int K) {
    matmul<<<dim3(N / BN, M / BM), THREADS>>>(a, b, out, N, K);
}
