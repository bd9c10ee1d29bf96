#include <cuda_runtime.h>

__device__ float warp_sum(float v) {
    for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
    return v;
}

__global__ void attend(const float* q, const float* k, const float* v, float* out, int B, int H, int S) {
    int i = blockIdx.x * 4 + threadIdx.y, base = blockIdx.y * S * 32 + threadIdx.x;
    float2 a = ((const float2*)q)[base + i * 32], o = {};
    a.x *= 0.18033688f, a.y *= 0.18033688f;
    float m = -INFINITY, z = 0.f;
    for (int j = 0; j <= i; j++) {
        float2 b = ((const float2*)k)[base + j * 32], c = ((const float2*)v)[base + j * 32];
        float s = warp_sum(a.x * b.x + a.y * b.y);
        if (s > m + 8.f) {
            float shrink = exp2f(m - s);
            z *= shrink, o.x *= shrink, o.y *= shrink, m = s;
        }
        float p = exp2f(s - m);
        z += p, o.x += p * c.x, o.y += p * c.y;
    }
    ((float2*)out)[base + i * 32] = make_float2(__fdividef(o.x, z), __fdividef(o.y, z));
}

extern "C" void solve(const float* q, const float* k, const float* v, float* out, int B, int H, int S) { attend<<<dim3(S / 4, B * H), dim3(32, 4)>>>(q, k, v, out, B, H, S); }
