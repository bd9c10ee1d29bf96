// Kernels that keep one arithmetic pipe busy. Each thread has independent chains, so that no result is waited for.
// rates.c knows how many operations a thread does in one round.
constexpr int CHAINS = 8, STEPS = 32;

// Never written, but the compiler cannot know that.
__device__ double sink;

template <typename T> __device__ void multiply_add(int rounds, T factor) {
    T x[CHAINS], sum = 0;
#pragma unroll
    for (int i = 0; i < CHAINS; i++) x[i] = threadIdx.x + i;
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int i = 0; i < STEPS * CHAINS; i++) x[i % CHAINS] = fma(x[i % CHAINS], factor, T(1));
    }
#pragma unroll
    for (int i = 0; i < CHAINS; i++) sum += x[i];
    if (sum < 0) sink = sum;
}

extern "C" __global__ void whet_rate_fp32(int rounds, float factor) { multiply_add<float>(rounds, factor); }
extern "C" __global__ void whet_rate_fp64(int rounds, float factor) { multiply_add<double>(rounds, factor); }

// A product of 16 x 8 x 16, which Turing does in two halves.
__device__ __forceinline__ void multiply_tile(float (&c)[4], unsigned a, unsigned b) {
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%5,%5}, {%0,%1,%2,%3};"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                 : "r"(a), "r"(b));
#else
#pragma unroll
    for (int part = 0; part < 2; part++)
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%5}, {%0,%1,%2,%3};"
                     : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                     : "r"(a), "r"(b));
#endif
}

extern "C" __global__ void whet_rate_fp16(int rounds, float factor) {
    constexpr unsigned HALF_PAIR = 0x38003800; // 0.5 twice
    float c[CHAINS][4], sum = 0;
#pragma unroll
    for (int i = 0; i < CHAINS * 4; i++) c[i / 4][i % 4] = factor * i;
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int i = 0; i < STEPS; i++) multiply_tile(c[i % CHAINS], HALF_PAIR + threadIdx.x, HALF_PAIR - threadIdx.x);
    }
#pragma unroll
    for (int i = 0; i < CHAINS * 4; i++) sum += c[i / 4][i % 4];
    if (sum < 0) sink = sum;
}

// A compiled file needs one. It is never called.
extern "C" void solve() {}
