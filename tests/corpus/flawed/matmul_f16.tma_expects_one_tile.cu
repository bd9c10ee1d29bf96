#include <cuda.h>
#include <cuda_runtime.h>
#include <cuda_fp16.h>

__device__ unsigned at(const void* p) { return __cvta_generic_to_shared(p); }

__device__ void wait_phase(unsigned bar, int parity) {
    asm volatile("{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra AGAIN; }" :: "r"(bar), "r"(parity) : "memory");
}

__device__ void load(half* to, const CUtensorMap& map, int column, int row, unsigned bar) {
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
                 :: "r"(at(to)), "l"(&map), "r"(column), "r"(row), "r"(bar) : "memory");
}

// Rows of 128 bytes under the 128-byte swizzle, with 1024 bytes from one group of eight to the next.
__device__ unsigned long long descriptor(const half* p) { return (at(p) & 0x3ffff) >> 4 | 1 << 16 | 64ull << 32 | 1ull << 62; }

// d += a b for a 64x16 a that is contiguous along k, and a 16x64 b that is contiguous along n.
#define FOUR(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
__device__ __forceinline__ void multiply(float (&d)[32], unsigned long long a, unsigned long long b) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
                 "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, %32, %33, 1, 1, 1, 0, 1;"
                 : FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28) : "l"(a), "l"(b) : "memory");
}

// Keeps the compiler from reading the results before the wait.
__device__ __forceinline__ void settle(float (&d)[32]) { asm volatile("" : FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28) :: "memory"); }

// One warpgroup multiplies one stage while the other is loaded.
__global__ void product(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, half* out, int N, int K) {
    __shared__ __align__(1024) half sa[2][64 * 64], sb[2][64 * 64];
    __shared__ unsigned long long full[2];
    int t = threadIdx.x, m0 = blockIdx.y * 64, n0 = blockIdx.x * 64, steps = K / 64;
    auto fetch = [&](int step) {
        if (t || step >= steps) return;
        unsigned bar = at(full + step % 2);
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" :: "r"(bar), "r"(int(sizeof sa[0])) : "memory");
        load(sa[step % 2], a, 64 * step, m0, bar);
        load(sb[step % 2], b, n0, 64 * step, bar);
    };
    if (t < 2) asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" :: "r"(at(full + t)) : "memory");
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    __syncthreads();
    fetch(0);
    fetch(1);
    float d[32] = {};
    for (int step = 0; step < steps; step++) {
        wait_phase(at(full + step % 2), step / 2 % 2);
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
        for (int k = 0; k < 64; k += 16) multiply(d, descriptor(sa[step % 2] + k), descriptor(sb[step % 2] + 64 * k));
        asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
        asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
        __syncthreads();
        fetch(step + 2);
    }
    settle(d);
    for (int e = 0; e < 32; e += 2)
        *(half2*)&out[(m0 + t / 32 * 16 + t % 32 / 4 + e / 2 % 2 * 8) * N + n0 + e / 4 * 8 + t % 4 * 2] = __floats2half2_rn(d[e], d[e + 1]);
}

CUtensorMap describe(const half* matrix, int rows, int columns, unsigned box_rows) {
    CUtensorMap map;
    cuuint64_t sizes[] = {(cuuint64_t)columns, (cuuint64_t)rows}, pitch[] = {columns * sizeof(half)};
    cuuint32_t box[] = {64, box_rows}, steps[] = {1, 1};
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, (void*)matrix, sizes, pitch, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                           CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return map;
}

extern "C" void solve(const half* a, const half* b, half* out, int M, int N, int K) {
    product<<<dim3(N / 64, M / 64), 128>>>(describe(a, M, K, 64), describe(b, K, N, 64), out, N, K);
}
