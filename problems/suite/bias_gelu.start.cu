// whet's starting kernel for bias_gelu: shipped with whet, and not written by the model of this run.
// A thread owns four columns of ROWS rows, so it loads its bias once and keeps ROWS loads in flight.

// @tune BLOCK 64 128 256 512 1024
#ifndef BLOCK
#define BLOCK 256
#endif
// @tune ROWS 1 2 4 8 16
#ifndef ROWS
#define ROWS 1
#endif

__device__ float gelu(float x) { return 0.5f * x * (1.0f + erff(x * 0.70710678f)); }

__global__ void __launch_bounds__(BLOCK) bias_gelu(const float4 *__restrict__ x, const float4 *__restrict__ bias,
                                                   float4 *__restrict__ out, int rows, int vectors) {
    int column = blockIdx.y * BLOCK + threadIdx.x, first = blockIdx.x * ROWS;
    if (column >= vectors) return;
    float4 b = bias[column], held[ROWS];
#pragma unroll
    for (int r = 0; r < ROWS; r++) held[r] = x[(size_t)min(first + r, rows - 1) * vectors + column];
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        float4 v = held[r];
        if (first + r < rows)
            out[(size_t)(first + r) * vectors + column] =
                make_float4(gelu(v.x + b.x), gelu(v.y + b.y), gelu(v.z + b.z), gelu(v.w + b.w));
    }
}

extern "C" void solve(const float *x, const float *bias, float *out, int M, int N) {
    dim3 grid((M + ROWS - 1) / ROWS, (N / 4 + BLOCK - 1) / BLOCK);
    bias_gelu<<<grid, BLOCK>>>((const float4 *)x, (const float4 *)bias, (float4 *)out, M, N / 4);
}
