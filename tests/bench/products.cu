// The inner loops of three tensor-core GEMMs, for products.c. A warpgroup multiplies tiles of ones that stay in shared
// memory, and each thread writes the total of its sums: half of the flops that were done for it.
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda::wmma;

enum { DEPTH = 64, ROWS = 256, TURNS = 64 };

__device__ half* fill_tile() {
    __shared__ __align__(1024) half tile[ROWS * DEPTH];
    for (int i = threadIdx.x; i < ROWS * DEPTH / 2; i += blockDim.x) ((half2*)tile)[i] = half2(1, 1);
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
    return tile;
}

template <int COUNT> __device__ void write_total(const float (&sums)[COUNT], int* out) {
    float total = 0;
#pragma unroll
    for (int i = 0; i < COUNT; i++) total += sums[i];
    out[threadIdx.x] = total;
}

// A warp has 64 by 64 sums.
KERNEL(ldmatrix_mma) {
    unsigned lane = threadIdx.x % 32, row = __cvta_generic_to_shared(fill_tile() + lane % 16 * DEPTH + lane / 16 * 8);
    float d[128] = {};
#pragma unroll 1
    for (int step = 0; step < TURNS * DEPTH / 16; step++) {
        unsigned a[4][4], b[4][4], at = row + step % 4 * 32;
#pragma unroll
        for (int i = 0; i < 4; i++) {
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                         : "=r"(a[i][0]), "=r"(a[i][1]), "=r"(a[i][2]), "=r"(a[i][3]) : "r"(at + i * 2048));
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                         : "=r"(b[i][0]), "=r"(b[i][1]), "=r"(b[i][2]), "=r"(b[i][3]) : "r"(at + 8192 + i * 2048));
        }
#pragma unroll
        for (int i = 0; i < 32; i++)
            asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                : "+f"(d[4 * i]), "+f"(d[4 * i + 1]), "+f"(d[4 * i + 2]), "+f"(d[4 * i + 3])
                : "r"(a[i / 8][0]), "r"(a[i / 8][1]), "r"(a[i / 8][2]), "r"(a[i / 8][3]),
                  "r"(b[i / 2 % 4][i % 2 * 2]), "r"(b[i / 2 % 4][i % 2 * 2 + 1]));
    }
    write_total(d, out);
}

// Likewise.
KERNEL(wmma) {
    const half* tile = fill_tile();
    fragment<accumulator, 16, 16, 16, float> sums[16] = {};
#pragma unroll 1
    for (int step = 0; step < TURNS * DEPTH / 16; step++) {
        fragment<matrix_a, 16, 16, 16, half, row_major> a[4];
        fragment<matrix_b, 16, 16, 16, half, row_major> b[4];
#pragma unroll
        for (int i = 0; i < 4; i++) {
            load_matrix_sync(a[i], tile + i * 16 * DEPTH + step % 4 * 16, DEPTH);
            load_matrix_sync(b[i], tile + (4 + step % 4) * 16 * DEPTH + i * 16, DEPTH);
        }
#pragma unroll
        for (int i = 0; i < 16; i++) mma_sync(sums[i], a[i / 4], b[i % 4], sums[i]);
    }
    float d[128];
#pragma unroll
    for (int i = 0; i < 128; i++) d[i] = sums[i / 8].x[i % 8];
    write_total(d, out);
}

#define SUMS_8(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3]), "+f"(d[i + 4]), "+f"(d[i + 5]), "+f"(d[i + 6]), "+f"(d[i + 7])
#define TEN(tens) "%" #tens "0,%" #tens "1,%" #tens "2,%" #tens "3,%" #tens "4,%" #tens "5,%" #tens "6,%" #tens "7,%" #tens "8,%" #tens "9,"

// m64n128k16, with both factors in shared memory under the 128-byte swizzle.
KERNEL(wgmma) {
    unsigned long long descriptor = (__cvta_generic_to_shared(fill_tile()) & 0x3ffff) >> 4 | 64ULL << 32 | 1ULL << 62;
    float d[64] = {};
#pragma unroll 1
    for (int turn = 0; turn < 2 * TURNS; turn++) {
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
        for (int k = 0; k < DEPTH / 16; k++)
            asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5)
                         "%60,%61,%62,%63}, %64, %65, 1, 1, 1, 0, 0;"
                         : SUMS_8(0), SUMS_8(8), SUMS_8(16), SUMS_8(24), SUMS_8(32), SUMS_8(40), SUMS_8(48), SUMS_8(56)
                         : "l"(descriptor + 2 * k), "l"(descriptor + 1024 + 2 * k));
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
    }
    write_total(d, out);
}
