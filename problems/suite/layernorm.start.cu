// whet's starting kernel for layernorm: shipped with whet, and not written by the model of this run.
// A block per row. Each thread keeps its first HELD float4s in registers, and reads any others three times.

// @tune BLOCK 64 128 256 512 1024
#ifndef BLOCK
#define BLOCK 256
#endif
// @tune HELD 1 2 4 8 16
#ifndef HELD
#define HELD 1
#endif

// Every thread gets the result. `partials` must not be in use by another call.
__device__ float block_sum(float value, float *partials) {
    for (int gap = 16; gap > 0; gap /= 2) value += __shfl_xor_sync(~0u, value, gap);
    if (threadIdx.x % 32 == 0) partials[threadIdx.x / 32] = value;
    __syncthreads();
    value = partials[threadIdx.x % (BLOCK / 32)];
    for (int gap = BLOCK / 64; gap > 0; gap /= 2) value += __shfl_xor_sync(~0u, value, gap);
    return value;
}

// Calls visit(index, vector) for each of this thread's vectors of the row.
template <class Visit>
__device__ void each_vector(const float4 (&held)[HELD], const float4 *x, int vectors, Visit visit) {
#pragma unroll
    for (int h = 0; h < HELD; h++) {
        int i = h * BLOCK + threadIdx.x;
        if (i < vectors) visit(i, held[h]);
    }
    for (int i = HELD * BLOCK + threadIdx.x; i < vectors; i += BLOCK) visit(i, x[i]);
}

__global__ void __launch_bounds__(BLOCK)
    layernorm(const float4 *__restrict__ x, const float4 *__restrict__ weight, const float4 *__restrict__ bias,
              float4 *__restrict__ out, int vectors) {
    __shared__ float partials[2][BLOCK / 32];
    x += (size_t)blockIdx.x * vectors;
    out += (size_t)blockIdx.x * vectors;
    float4 held[HELD];
#pragma unroll
    for (int h = 0; h < HELD; h++) held[h] = x[min(h * BLOCK + (int)threadIdx.x, vectors - 1)];

    float total = 0;
    each_vector(held, x, vectors, [&](int, float4 v) { total += (v.x + v.y) + (v.z + v.w); });
    float mean = block_sum(total, partials[0]) / (4.0f * vectors);

    float squares = 0;
    each_vector(held, x, vectors, [&](int, float4 v) {
        float a = v.x - mean, b = v.y - mean, c = v.z - mean, d = v.w - mean;
        squares += a * a + b * b + c * c + d * d;
    });
    float scale = rsqrtf(block_sum(squares, partials[1]) / (4.0f * vectors) + 1e-5f);

    each_vector(held, x, vectors, [&](int i, float4 v) {
        float4 w = weight[i], b = bias[i];
        out[i] = make_float4((v.x - mean) * scale * w.x + b.x, (v.y - mean) * scale * w.y + b.y,
                             (v.z - mean) * scale * w.z + b.z, (v.w - mean) * scale * w.w + b.w);
    });
}

extern "C" void solve(const float *x, const float *weight, const float *bias, float *out, int M, int N) {
    layernorm<<<M, BLOCK>>>((const float4 *)x, (const float4 *)weight, (const float4 *)bias, (float4 *)out, N / 4);
}
