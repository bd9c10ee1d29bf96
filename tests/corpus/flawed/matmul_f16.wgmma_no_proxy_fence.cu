#include <cuda_runtime.h>
#include <cuda_fp16.h>

__device__ unsigned at(const void* p) { return __cvta_generic_to_shared(p); }

// d += a b for a 64x16 a that is contiguous along k, and a 16x64 b that is contiguous along n.
#define FOUR(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
__device__ __forceinline__ void multiply(float (&d)[32], unsigned long long a, unsigned long long b) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
                 "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, %32, %33, 1, 1, 1, 0, 1;"
                 : FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28) : "l"(a), "l"(b) : "memory");
}

// Keeps the compiler from reading the results before the wait.
__device__ __forceinline__ void settle(float (&d)[32]) { asm volatile("" : FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28) :: "memory"); }

// No swizzle: core matrices of 8 rows of 16 bytes, 1024 bytes apart along k and 128 along m or n.
__device__ unsigned long long descriptor(const uint4* p) { return (at(p) & 0x3ffff) >> 4 | 64 << 16 | 8ull << 32; }

// The threads fill the tiles themselves.
__global__ void product(const half* a, const half* b, half* out, int N, int K) {
    __shared__ __align__(128) uint4 sa[8][64], sb[8][8][8];
    int t = threadIdx.x, m0 = blockIdx.y * 64, n0 = blockIdx.x * 64;
    float d[32] = {};
    for (int k0 = 0; k0 < K; k0 += 64) {
        for (int row = t / 8, chunk = t % 8; row < 64; row += 16) {
            sa[chunk][row] = *(const uint4*)&a[(m0 + row) * K + k0 + 8 * chunk];
            sb[row / 8][chunk][row % 8] = *(const uint4*)&b[(k0 + row) * N + n0 + 8 * chunk];
        }
        __syncthreads();
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
        for (int k = 0; k < 8; k += 2) multiply(d, descriptor(sa[k]), descriptor(sb[k][0]));
        asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
        asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
        __syncthreads();
    }
    settle(d);
    for (int e = 0; e < 32; e += 2)
        *(half2*)&out[(m0 + t / 32 * 16 + t % 32 / 4 + e / 2 % 2 * 8) * N + n0 + e / 4 * 8 + t % 4 * 2] = __floats2half2_rn(d[e], d[e + 1]);
}

extern "C" void solve(const half* a, const half* b, half* out, int M, int N, int K) { product<<<dim3(N / 64, M / 64), 128>>>(a, b, out, N, K); }
