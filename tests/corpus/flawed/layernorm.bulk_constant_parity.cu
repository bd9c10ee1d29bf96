#include <cuda_runtime.h>

enum { ROWS = 4, THREADS = 64 };

__device__ unsigned at(const void* p) { return __cvta_generic_to_shared(p); }

__device__ void wait_phase(unsigned bar, int parity) {
    asm volatile("{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra AGAIN; }" :: "r"(bar), "r"(parity) : "memory");
}

__device__ void fetch(float* to, const float* from, int n, unsigned bar) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" :: "r"(bar), "r"(4 * n) : "memory");
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" :: "r"(at(to)), "l"(from), "r"(4 * n), "r"(bar) : "memory");
}

__device__ float block_sum(float v, float* partial) {
    for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = v;
    __syncthreads();
    return partial[0] + partial[1];
}

// Two slots take the rows in turn. A row is loaded, normalised in place, and stored from there.
__global__ void normalise(const float* x, const float* weight, const float* bias, float* out, int M, int N) {
    extern __shared__ __align__(16) float slots[];
    __shared__ unsigned long long loaded[2];
    __shared__ float sums[2], squares[2];
    int t = threadIdx.x, first = blockIdx.x * ROWS, rows = min(ROWS, M - first);
    if (t == 0) {
        for (int s = 0; s < 2; s++) asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" :: "r"(at(loaded + s)) : "memory");
        asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
        fetch(slots, x + first * N, N, at(loaded));
    }
    __syncthreads();
    for (int r = 0; r < rows; r++) {
        float* row = slots + r % 2 * N;
        if (t == 0 && r + 1 < rows) {
            asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
            fetch(slots + (r + 1) % 2 * N, x + (first + r + 1) * N, N, at(loaded + (r + 1) % 2));
        }
        wait_phase(at(loaded + r % 2), 0);
        float sum = 0.f, square = 0.f;
        for (int i = t; i < N; i += THREADS) sum += row[i];
        float mean = block_sum(sum, sums) / N;
        for (int i = t; i < N; i += THREADS) square += (row[i] - mean) * (row[i] - mean);
        float scale = rsqrtf(block_sum(square, squares) / N + 1e-5f);
        for (int i = t; i < N; i += THREADS) row[i] = (row[i] - mean) * scale * weight[i] + bias[i];
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        __syncthreads();
        if (t == 0) {
            asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" :: "l"(out + (first + r) * N), "r"(at(row)), "r"(4 * N) : "memory");
            asm volatile("cp.async.bulk.commit_group;" ::: "memory");
        }
    }
    if (t == 0) asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
}

extern "C" void solve(const float* x, const float* weight, const float* bias, float* out, int M, int N) {
    normalise<<<(M + ROWS - 1) / ROWS, THREADS, 2 * N * sizeof(float)>>>(x, weight, bias, out, M, N);
}
