// Products of A and B plus C, which test_matrices.c puts at the start of `in`, and 1024 and 2048 words on.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda::wmma;

#define lane ((int)threadIdx.x)
#define A(row, k) ((const float*)in)[(row) * 32 + (k)]
#define B(k, column) ((const float*)in)[1024 + (k) * 32 + (column)]
#define C(row, column) ((const float*)in)[2048 + (row) * 32 + (column)]
#define D(row, column) ((float*)out)[(row) * 32 + (column)]

enum { STRIDE = 40 };
template <class Layout> int place(int row, int column) { return std::is_same_v<Layout, row_major> ? row * STRIDE + column : column * STRIDE + row; }

template <int M, int N, int K, class T, class Sum, class LayoutA, class LayoutB, class LayoutC>
__noinline__ void multiply(const int* in, int* out) {
    using Held = std::conditional_t<K == 8, float, T>;
    __shared__ __align__(32) Held a[32 * STRIDE], b[32 * STRIDE];
    __shared__ __align__(32) Sum c[32 * STRIDE];
#pragma unroll 1
    for (int i = 0; i < 32; i++)
        a[place<LayoutA>(i, lane)] = A(i, lane), b[place<LayoutB>(i, lane)] = B(i, lane), c[place<LayoutC>(i, lane)] = C(i, lane);
    __syncwarp();
    fragment<matrix_a, M, N, K, T, LayoutA> left;
    fragment<matrix_b, M, N, K, T, LayoutB> right;
    fragment<accumulator, M, N, K, Sum> sum;
    layout_t layout = std::is_same_v<LayoutC, row_major> ? mem_row_major : mem_col_major;
    load_matrix_sync(left, a, STRIDE);
    load_matrix_sync(right, b, STRIDE);
    load_matrix_sync(sum, c, STRIDE, layout);
    mma_sync(sum, left, right, sum);
    store_matrix_sync(c, sum, STRIDE, layout);
    __syncwarp();
#pragma unroll 1
    for (int i = 0; i < M && lane < N; i++) D(i, lane) = c[place<LayoutC>(i, lane)];
}

// Two layouts of each operand; the block's index chooses.
#define WMMA(name, ...) \
    KERNEL(name) { \
        if (blockIdx.x == 0) multiply<__VA_ARGS__, row_major, col_major, row_major>(in, out); \
        if (blockIdx.x == 1) multiply<__VA_ARGS__, col_major, row_major, col_major>(in, out + 1024); \
    }
WMMA(wmma_16x16, 16, 16, 16, half, float)
WMMA(wmma_32x8, 32, 8, 16, half, float)
WMMA(wmma_8x32, 8, 32, 16, half, float)
WMMA(wmma_16x16_half, 16, 16, 16, half, half)
WMMA(wmma_32x8_half, 32, 8, 16, half, half)
WMMA(wmma_8x32_half, 8, 32, 16, half, half)
WMMA(wmma_16x16_bfloat, 16, 16, 16, __nv_bfloat16, float)
WMMA(wmma_32x8_bfloat, 32, 8, 16, __nv_bfloat16, float)
WMMA(wmma_8x32_bfloat, 8, 32, 16, __nv_bfloat16, float)
WMMA(wmma_tf32, 16, 16, 8, precision::tf32, float)

// The PTX ISA's groupID and threadID_in_group, from "Matrix Fragments for mma.m16n8k16" and its neighbours.
#define g (lane >> 2)
#define t (lane % 4)
template <class T> unsigned pack(float low, float high) {
    T pair[] = {low, high};
    unsigned bits;
    memcpy(&bits, pair, 4);
    return bits;
}
#define A2(T, row, k) "r"(pack<T>(A(row, k), A(row, k + 1)))
#define B2(T, k) "r"(pack<T>(B(k, g), B(k + 1, g)))
#define TF32(value) "r"(__float_as_uint(value) | 0x1fff)
#define MMA(name, form, operands, ...) \
    KERNEL(name) { \
        float d[] = {C(g, 2 * t), C(g, 2 * t + 1), C(g + 8, 2 * t), C(g + 8, 2 * t + 1)}; \
        asm("mma.sync.aligned." form " {%0,%1,%2,%3}, " operands ", {%0,%1,%2,%3};" \
            : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : __VA_ARGS__); \
        for (int i = 0; i < 4; i++) D(g + i / 2 * 8, 2 * t + i % 2) = d[i]; \
    }
#define K16(T) "{%4,%5,%6,%7}, {%8,%9}", A2(T, g, 2 * t), A2(T, g + 8, 2 * t), A2(T, g, 2 * t + 8), A2(T, g + 8, 2 * t + 8), B2(T, 2 * t), B2(T, 2 * t + 8)
#define EXPAND(macro, ...) macro(__VA_ARGS__)
EXPAND(MMA, mma_k16, "m16n8k16.row.col.f32.f16.f16.f32", K16(half))
EXPAND(MMA, mma_k16_bfloat, "m16n8k16.row.col.f32.bf16.bf16.f32", K16(__nv_bfloat16))
MMA(mma_k8, "m16n8k8.row.col.f32.f16.f16.f32", "{%4,%5}, {%6}", A2(half, g, 2 * t), A2(half, g + 8, 2 * t), B2(half, 2 * t))
MMA(mma_k4_tf32, "m16n8k4.row.col.f32.tf32.tf32.f32", "{%4,%5}, {%6}", TF32(A(g, t)), TF32(A(g + 8, t)), TF32(B(t, g)))
MMA(mma_k8_tf32, "m16n8k8.row.col.f32.tf32.tf32.f32", "{%4,%5,%6,%7}, {%8,%9}", TF32(A(g, t)), TF32(A(g + 8, t)),
    TF32(A(g, t + 4)), TF32(A(g + 8, t + 4)), TF32(B(t, g)), TF32(B(t + 4, g)))

KERNEL(mma_k8_half) {
    half2 d[2];
    asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3}, {%4}, {%5,%6};"
        : "=r"((unsigned&)d[0]), "=r"((unsigned&)d[1])
        : A2(half, g, 2 * t), A2(half, g + 8, 2 * t), B2(half, 2 * t), "r"(pack<half>(C(g, 2 * t), C(g, 2 * t + 1))),
          "r"(pack<half>(C(g + 8, 2 * t), C(g + 8, 2 * t + 1))));
    for (int i = 0; i < 2; i++) D(g + 8 * i, 2 * t) = d[i].x, D(g + 8 * i, 2 * t + 1) = d[i].y;
}

#define SHARED(pointer) "r"((unsigned)__cvta_generic_to_shared(pointer))

// Lane i names row 31 - i, whose elements are numbered from 8 times that.
#define LOAD(name, form, registers) \
    KERNEL(name) { \
        __shared__ __align__(16) unsigned short rows[32][8]; \
        for (int i = 0; i < 8; i++) rows[lane][i] = 8 * lane + i; \
        __syncwarp(); \
        asm volatile("ldmatrix.sync.aligned.m8n8." form ".shared.b16 " registers ", [%4];" \
                     : "+r"(out[lane]), "+r"(out[32 + lane]), "+r"(out[64 + lane]), "+r"(out[96 + lane]) \
                     : SHARED(rows[31 - lane]) : "memory"); \
    }
LOAD(load_one, "x1", "{%0}")
LOAD(load_four, "x4", "{%0,%1,%2,%3}")
LOAD(load_two_transposed, "x2.trans", "{%0,%1}")

// Lane i holds the elements numbered 2i and 2i + 1 of the first matrix, and 64 more of the second.
#define STORE(name, form) \
    KERNEL(name) { \
        __shared__ __align__(16) unsigned short rows[16][8]; \
        unsigned pair = 2 * lane * 0x10001 + 0x10000; \
        asm volatile("stmatrix.sync.aligned.m8n8." form ".shared.b16 [%0], {%1,%2};" \
                     :: SHARED(rows[lane % 16]), "r"(pair), "r"(pair + 0x400040) : "memory"); \
        __syncwarp(); \
        for (int i = lane; i < 128; i += 32) out[i] = rows[i / 8][i % 8]; \
    }
STORE(store_two, "x2")
STORE(store_two_transposed, "x2.trans")

KERNEL(half_a_warp) {
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 1);
    if (lane < 16) store_matrix_sync((float*)out, sum, 16, mem_row_major); // here
}

KERNEL(odd_stride) {
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 1);
    store_matrix_sync((float*)out, sum, 17, mem_row_major); // here
}

KERNEL(past_the_end) {
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 1);
    store_matrix_sync((float*)out + 16384 - 248, sum, 16, mem_row_major); // here
}

KERNEL(copy_groups) {
    __shared__ int slots[3][32];
    for (int i = 0; i < 3; i++) {
        slots[i][lane] = -5;
        asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.commit_group;" :: SHARED(&slots[i][lane]), "l"(in + 32 * i + lane) : "memory");
    }
    asm volatile("cp.async.wait_group 1;" ::: "memory");
    for (int i = 0; i < 3; i++) out[32 * i + lane] = slots[i][lane];
    asm volatile("cp.async.wait_all;" ::: "memory");
    out[96 + lane] = slots[2][lane];
}

// A lane that copies nothing may point anywhere.
KERNEL(copy_zero_fill) {
    __shared__ int4 slots[32];
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2; cp.async.wait_all;"
                 :: SHARED(slots + lane), "l"(lane % 5 ? in + 4 * lane : in - 4096), "r"(lane % 5 * 4) : "memory");
    ((int4*)out)[lane] = slots[lane];
}
