// whet's starting kernel for matmul: shipped with whet, and not written by the model of this run.
// A block computes BM x BN results from tiles BK deep in shared memory, and a thread TM x TN of them in registers.

// @tune BM 64 128
#ifndef BM
#define BM 64
#endif
// @tune BN 64 128
#ifndef BN
#define BN 64
#endif
// @tune BK 8 16 32
#ifndef BK
#define BK 16
#endif
// @tune TM 4 8
#ifndef TM
#define TM 4
#endif
// @tune TN 4 8
#ifndef TN
#define TN 4
#endif

constexpr int DOWN = BM / TM, ACROSS = BN / TN, THREADS = DOWN * ACROSS;

// A thread's rows and columns come in fours, with neighbouring threads' fours adjacent, which avoids bank conflicts.
template <int COUNT> __device__ void load_fours(float (&values)[COUNT], const float *from, int threads) {
#pragma unroll
    for (int i = 0; i < COUNT; i += 4) {
        float4 v = *(const float4 *)(from + i * threads);
        values[i] = v.x, values[i + 1] = v.y, values[i + 2] = v.z, values[i + 3] = v.w;
    }
}

__global__ void __launch_bounds__(THREADS)
    matmul(const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ out, int n, int k) {
    __shared__ __align__(16) float a_tile[BK][BM + 4]; // transposed
    __shared__ __align__(16) float b_tile[BK][BN];
    int row = threadIdx.x / ACROSS * 4, column = threadIdx.x % ACROSS * 4;
    a += (size_t)blockIdx.y * BM * k;
    b += blockIdx.x * BN;
    out += (size_t)blockIdx.y * BM * n + blockIdx.x * BN;

    float sums[TM][TN] = {};
    for (int depth = 0; depth < k; depth += BK) {
        for (unsigned i = threadIdx.x * 4; i < BM * BK; i += THREADS * 4) {
            unsigned r = i / BK, c = i % BK;
            float4 v = *(const float4 *)(a + (size_t)r * k + depth + c);
            a_tile[c][r] = v.x, a_tile[c + 1][r] = v.y, a_tile[c + 2][r] = v.z, a_tile[c + 3][r] = v.w;
        }
        for (unsigned i = threadIdx.x * 4; i < BK * BN; i += THREADS * 4)
            *(float4 *)&b_tile[i / BN][i % BN] = *(const float4 *)(b + (size_t)(depth + i / BN) * n + i % BN);
        __syncthreads();
#pragma unroll 8
        for (int i = 0; i < BK; i++) {
            float left[TM], right[TN];
            load_fours(left, &a_tile[i][row], DOWN);
            load_fours(right, &b_tile[i][column], ACROSS);
#pragma unroll
            for (int r = 0; r < TM; r++)
#pragma unroll
                for (int c = 0; c < TN; c++) sums[r][c] = fmaf(left[r], right[c], sums[r][c]);
        }
        __syncthreads();
    }

#pragma unroll
    for (int r = 0; r < TM; r++)
#pragma unroll
        for (int c = 0; c < TN; c += 4)
            *(float4 *)(out + (size_t)(row + r / 4 * 4 * DOWN + r % 4) * n + column + c * ACROSS) =
                make_float4(sums[r][c], sums[r][c + 1], sums[r][c + 2], sums[r][c + 3]);
}

extern "C" void solve(const float *a, const float *b, float *out, int M, int N, int K) {
    matmul<<<dim3(N / BN, M / BM), THREADS>>>(a, b, out, N, K);
}
