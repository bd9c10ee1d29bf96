#include <cuda_runtime.h>
#include <cuda_fp16.h>

__global__ void product(const half* a, const half* b, half* out, int M, int N, int K) {
    __shared__ __align__(16) half sa[16][24], sb[16][24];
    int t = threadIdx.x, m0 = blockIdx.y * 16, n0 = blockIdx.x * 16, r = t % 16, c = t / 16 * 8;
    unsigned pa = __cvta_generic_to_shared(&sa[r][c]), pb = __cvta_generic_to_shared(&sb[r][c]), f[4], g[4];
    float d[2][4] = {};
    for (int k = 0; k < K; k += 16) {
        *(uint4*)&sa[t / 2][t % 2 * 8] = *(const uint4*)&a[(m0 + t / 2) * K + k + t % 2 * 8];
        *(uint4*)&sb[t / 2][t % 2 * 8] = *(const uint4*)&b[(k + t / 2) * N + n0 + t % 2 * 8];
        __syncthreads();
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(f[0]), "=r"(f[1]), "=r"(f[2]), "=r"(f[3]) : "r"(pa) : "memory");
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(g[0]), "=r"(g[1]), "=r"(g[2]), "=r"(g[3]) : "r"(pb) : "memory");
        for (int j = 0; j < 2; j++)
            asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                         : "+f"(d[j][0]), "+f"(d[j][1]), "+f"(d[j][2]), "+f"(d[j][3])
                         : "r"(f[0]), "r"(f[1]), "r"(f[2]), "r"(f[3]), "r"(g[2 * j]), "r"(g[2 * j + 1]));
        __syncthreads();
    }
    for (int e = 0; e < 8; e++)
        out[(m0 + t / 4 + e / 2 % 2 * 8) * N + n0 + e / 4 * 8 + t % 4 * 2 + e % 2] = __float2half(d[e / 4][e % 4]);
}

extern "C" void solve(const half* a, const half* b, half* out, int M, int N, int K) { product<<<dim3(N / 16, M / 16), 32>>>(a, b, out, M, N, K); }
