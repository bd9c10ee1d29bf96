// whet's own kernels, which draw inputs and compare outputs where they lie. tools.c puts audit/tolerance.h before them.
typedef unsigned long long u64;

// As in tools.c.
enum Type { FLOAT32, FLOAT16, BFLOAT16, BOOL };
struct Tally {
    u64 wrong, first_wrong_inverted, overflows;
};
struct Job {
    void *data;
    const double2 *expected;
    Tally *tally;
    u64 count, row, seed, type;
    double scale, roundoff, smallest, largest;
};

#define EACH_ELEMENT(i, job) for (u64 i = (u64)blockIdx.x * blockDim.x + threadIdx.x; i < job.count; i += (u64)gridDim.x * blockDim.x)

__device__ unsigned load_bits(const Job &job, u64 i) {
    return job.type == FLOAT32 ? ((unsigned *)job.data)[i] : job.type == BOOL ? ((unsigned char *)job.data)[i] : ((unsigned short *)job.data)[i];
}

__device__ double load(const Job &job, u64 i) {
    unsigned bits = load_bits(job, i);
    float half;
    asm("cvt.f32.f16 %0, %1;" : "=f"(half) : "h"((unsigned short)bits));
    return job.type == FLOAT16 ? half : job.type == BOOL ? bits != 0 : __uint_as_float(job.type == BFLOAT16 ? bits << 16 : bits);
}

// SplitMix64. An element depends only on the seed and its index, so an input can be checked without a copy of it.
__device__ u64 hash(u64 seed, u64 i) {
    u64 z = seed + (i + 1) * 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

// As in audit/inputs.c: `bell` is the sum of two uniform numbers, in (-2, 2). Nothing here may be fused, or two kernels
// could round it differently.
__device__ float drawn_value(const Job &job, u64 i, u64 z) {
    float bell = __fmul_rn((int)(z & 0xffffff) + (int)(z >> 24 & 0xffffff) - 0xffffff, 0x1p-23f);
    u64 row_bits = job.row ? hash(~job.seed, i / job.row) : ~0ull;
    switch (row_bits >> 59) {
    case 0: return __fmul_rn(bell, 64);
    case 1: return __fmul_rn(bell, 1e-3f);
    case 2: return __fmul_rn(z & 0xffffff, -0x1p-17f);
    case 3: return __fadd_rn(bell, i % job.row == row_bits % job.row ? 110 : 0);
    default: return __fmul_rn(bell, 2);
    }
}

__device__ unsigned drawn_bits(const Job &job, u64 i) {
    u64 z = hash(job.seed, i);
    float value = __fmul_rn(drawn_value(job, i, z), job.scale);
    unsigned short half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
    unsigned bits = __float_as_uint(value);
    return job.type == FLOAT32 ? bits : job.type == FLOAT16 ? half : job.type == BFLOAT16 ? (bits + 0x8000) >> 16 : z >> 63;
}

__device__ void report(const Job &job, u64 wrong, u64 first) {
    if (!wrong) return;
    atomicAdd(&job.tally->wrong, wrong);
    atomicMax(&job.tally->first_wrong_inverted, ~first);
}

extern "C" __global__ void draw(Job job) {
    EACH_ELEMENT(i, job) {
        unsigned bits = drawn_bits(job, i);
        if (job.type == FLOAT32) ((unsigned *)job.data)[i] = bits;
        else if (job.type == BOOL) ((unsigned char *)job.data)[i] = bits;
        else ((unsigned short *)job.data)[i] = bits;
    }
}

extern "C" __global__ void find_changes(Job job) {
    u64 wrong = 0, first = 0;
    EACH_ELEMENT(i, job)
        if (load_bits(job, i) != drawn_bits(job, i) && !wrong++) first = i;
    report(job, wrong, first);
}

// Half of a type's range is left for partial results.
extern "C" __global__ void compare(Job job) {
    u64 wrong = 0, first = 0;
    EACH_ELEMENT(i, job) {
        double wanted = job.expected[i].x, allowed = tolerance_allowed(wanted, job.expected[i].y, job.roundoff, job.smallest);
        if (!tolerance_accepts(tolerance_error(load(job, i), wanted, job.largest), allowed) && !wrong++) first = i;
        if (job.roundoff && isfinite(wanted) && fabs(wanted) > job.largest / 2) job.tally->overflows = 1;
    }
    report(job, wrong, first);
}
