#include <cuda_runtime.h>

__device__ void split(float v, unsigned& high, unsigned& low) {
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(high) : "f"(v));
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(low) : "f"(v - __uint_as_float(high)));
}

__device__ void mma(float* c, const unsigned* a, const unsigned* b) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

__global__ void product(const float* a, const float* b, float* out, int M, int N, int K) {
    int g = threadIdx.x / 4, t = threadIdx.x % 4, m = blockIdx.y * 16 + g, n = blockIdx.x * 8;
    float c[4] = {};
    for (int k = t; k < K; k += 8) {
        unsigned ah[4], al[4], bh[2], bl[2];
        for (int i = 0; i < 4; i++) split(a[(m + i % 2 * 8) * K + k + i / 2 * 4], ah[i], al[i]);
        for (int i = 0; i < 2; i++) split(b[(k + i * 4) * N + n + g], bh[i], bl[i]);
        float step[4] = {};
        mma(step, al, bh), mma(step, ah, bl), mma(step, ah, bh);
        for (int i = 0; i < 4; i++) c[i] += step[i];
    }
    for (int i = 0; i < 4; i++) out[(m + i / 2 * 8) * N + n + t * 2 + i % 2] = c[i];
}

extern "C" void solve(const float* a, const float* b, float* out, int M, int N, int K) { product<<<dim3(N / 8, M / 16), 32>>>(a, b, out, M, N, K); }
