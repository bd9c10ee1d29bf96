// Each kernel gives a matrix instruction some undefined elements, and writes just one of its results: element in[1] of
// thread in[0].
#define lane ((int)threadIdx.x)
#define SHARED(pointer) ((unsigned)__cvta_generic_to_shared(pointer))

// Zeros, but for these bits in one lane.
__device__ unsigned spoil(int spoiled_lane, unsigned bits = ~0u) {
    __shared__ volatile unsigned never_written;
    return never_written & (lane == spoiled_lane ? bits : 0);
}

template <class T, int COUNT> __device__ void write_one(const T (&results)[COUNT], const int* in, int* out) {
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        if (lane == in[0] && i == in[1]) *(volatile T*)out = results[i];
}

__device__ void write_half(unsigned low, unsigned high, const int* in, int* out) {
    unsigned results[] = {low & 0xffff, low >> 16, high & 0xffff, high >> 16};
    write_one(results, in, out);
}

// In the next four: an element in row 10 of A, one in column 5 of B, and element [0][1] of C.
KERNEL(integers) {
    unsigned d[] = {0, spoil(0, 0x100), 0, 0};
    asm("mma.sync.aligned.m16n8k16.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]) : "r"(0), "r"(spoil(9, 0xff)), "r"(spoil(20, 0xff00)));
    write_one(d, in, out);
}

KERNEL(halves) {
    unsigned d[] = {spoil(0, 0xffff0000), 0};
    asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3}, {%4}, {%0,%1};"
        : "+r"(d[0]), "+r"(d[1]) : "r"(0), "r"(spoil(9, 1)), "r"(spoil(20, 0xffff)));
    write_half(d[0], d[1], in, out);
}

KERNEL(doubles) {
    double d[] = {0, (double)spoil(0), 0, 0};
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3]) : "d"(0.0), "d"((double)spoil(11)), "d"((double)spoil(23)));
    write_one(d, in, out);
}

// Here it is an index of row 10. Lane 0 is not selected, so its indices do not matter.
KERNEL(sparse) {
    unsigned d[] = {spoil(0, 0xffff0000), 0}, indices = 0x44444444 ^ spoil(9, 0x30000) ^ spoil(0);
    asm("mma.sp::ordered_metadata.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%2}, {%2,%3}, {%0,%1}, %4, 1;"
        : "+r"(d[0]), "+r"(d[1]) : "r"(0), "r"(spoil(20)), "r"(indices));
    write_half(d[0], d[1], in, out);
}

// Row 5 of A in the second product, and column 2 of B in the first.
KERNEL(quad_pairs) {
    unsigned d[4] = {};
    asm("mma.sync.aligned.m8n8k4.row.col.f16.f16.f16.f16 {%0,%1,%2,%3}, {%4,%5}, {%6,%4}, {%0,%1,%2,%3};"
        : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]) : "r"(0), "r"(spoil(21, 1)), "r"(spoil(2)));
    write_half(d[0], d[1], in, out);
}

// In the next two: element [7][3] of a matrix that is then transposed.
KERNEL(moved) {
    unsigned turned;
    asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(turned) : "r"(spoil(29, 0xffff0000)));
    write_half(turned, 0, in, out);
}

KERNEL(stored_and_loaded) {
    __shared__ uint4 rows[8];
    unsigned turned;
    asm volatile("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%0], {%1};" :: "r"(SHARED(rows + lane % 8)), "r"(spoil(29, 0xffff0000)) : "memory");
    __syncwarp();
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%0}, [%1];" : "=r"(turned) : "r"(SHARED(rows + lane % 8)) : "memory");
    write_half(turned, 0, in, out);
}

// The second half of row 42 of A is never written, nor that of column 5 of B. The sums start undefined, and are dropped.
KERNEL(group) {
    __shared__ __align__(128) uint4 a[2][64], b[2][8];
    if (lane != 64 + 42) a[lane / 64][lane % 64] = {};
    if (lane < 16 && lane != 8 + 5) b[lane / 8][lane % 8] = {};
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
    unsigned long long a_descriptor = (SHARED(a) & 0x3ffff) >> 4 | 64 << 16 | 8ULL << 32, b_descriptor = (SHARED(b) & 0x3ffff) >> 4 | 8 << 16;
    unsigned d[] = {spoil(0), 0};
    asm volatile("wgmma.fence.sync.aligned;"
                 "wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 {%0,%1}, %2, %3, 0, 1, 1, 0, 0;"
                 "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                 : "+r"(d[0]), "+r"(d[1]) : "l"(a_descriptor), "l"(b_descriptor) : "memory");
    write_half(d[0], d[1], in, out);
}
