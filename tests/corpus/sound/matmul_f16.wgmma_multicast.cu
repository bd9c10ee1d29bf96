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

__device__ void cluster_sync() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

__device__ void release(unsigned bar, int rank) {
    asm volatile("{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1; mbarrier.arrive.release.cluster.shared::cluster.b64 _, [there]; }"
                 :: "r"(bar), "r"(rank) : "memory");
}

struct Tiles {
    half a[2][2][64 * 64], b[2][64 * 64], out[2][64 * 64];
    unsigned long long full[2], empty[2];
};

// Two blocks of 128x64 share each tile of b, and each loads half of it for both. One warpgroup loads, and two multiply.
__global__ void __cluster_dims__(2) __launch_bounds__(384, 1)
product(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, const __grid_constant__ CUtensorMap out, int K) {
    extern __shared__ char room[];
    Tiles& s = *(Tiles*)(room + -at(room) % 1024);
    int t = threadIdx.x % 128, group = threadIdx.x / 128, rank = __clusterRelativeBlockRank(), m0 = blockIdx.x * 128, n0 = blockIdx.y * 64, steps = K / 64;
    if (threadIdx.x < 2) {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" :: "r"(at(s.full + t)) : "memory");
        asm volatile("mbarrier.init.shared::cta.b64 [%0], 16;" :: "r"(at(s.empty + t)) : "memory");
        asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    cluster_sync();
    if (group == 2) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        for (int step = 0; t == 0 && step < steps; step++) {
            unsigned bar = at(s.full + step % 2);
            wait_phase(at(s.empty + step % 2), step / 2 % 2 ^ 1);
            asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" :: "r"(bar), "r"(int(sizeof s.a[0] + sizeof s.b[0])) : "memory");
            load(s.a[step % 2][0], a, 64 * step, m0, bar);
            asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;"
                         :: "r"(at(s.b[step % 2] + 32 * 64 * rank)), "l"(&b), "r"(n0), "r"(64 * step + 32 * rank), "r"(bar), "h"((short)3) : "memory");
        }
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        float d[32] = {};
        for (int step = 0; step < steps; step++) {
            wait_phase(at(s.full + step % 2), step / 2 % 2);
            asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
            for (int k = 0; k < 64; k += 16) multiply(d, descriptor(s.a[step % 2][group] + k), descriptor(s.b[step % 2] + 64 * k));
            asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
            asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
            if (step && t % 32 < 2) release(at(s.empty + (step - 1) % 2), t % 32);
        }
        asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
        settle(d);
        for (int e = 0; e < 32; e += 2) {
            int row = t / 32 * 16 + t % 32 / 4 + e / 2 % 2 * 8;
            *(half2*)&s.out[group][row * 64 + (e / 4 ^ row % 8) * 8 + t % 4 * 2] = __floats2half2_rn(d[e], d[e + 1]);
        }
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        asm volatile("bar.sync %0, 128;" :: "r"(group + 1) : "memory");
        if (t == 0) {
            asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];" :: "l"(&out), "r"(n0), "r"(m0 + 64 * group), "r"(at(s.out[group])) : "memory");
            asm volatile("cp.async.bulk.commit_group;" ::: "memory");
            asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
        }
    }
    cluster_sync();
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
    int bytes = sizeof(Tiles) + 1024;
    cudaFuncSetAttribute(product, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    product<<<dim3(M / 128, N / 64), 384, bytes>>>(describe(a, M, K, 128), describe(b, K, N, 32), describe(out, M, N, 64), K);
}
