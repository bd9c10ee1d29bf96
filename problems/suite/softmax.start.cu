// whet's starting kernel for softmax: shipped with whet, and not written by the model of this run.
// A block per row. Each thread keeps its first HELD elements in registers, and reads any others three times.

// @tune BLOCK 64 128 256 512 1024
#ifndef BLOCK
#define BLOCK 256
#endif
// @tune HELD 4 8 16 32
#ifndef HELD
#define HELD 4
#endif
// @tune FAST_EXP 0 1
#ifndef FAST_EXP
#define FAST_EXP 0
#endif

__device__ float exponential(float x) { return FAST_EXP ? __expf(x) : expf(x); }

template <bool MAX> __device__ float join(float a, float b) { return MAX ? fmaxf(a, b) : a + b; }

// Every thread gets the result. The maximum and the sum each have their own `partials`.
template <bool MAX> __device__ float block_reduce(float value) {
    __shared__ float partials[BLOCK / 32];
    for (int gap = 16; gap > 0; gap /= 2) value = join<MAX>(value, __shfl_xor_sync(~0u, value, gap));
    if (threadIdx.x % 32 == 0) partials[threadIdx.x / 32] = value;
    __syncthreads();
    value = partials[threadIdx.x % (BLOCK / 32)];
    for (int gap = BLOCK / 64; gap > 0; gap /= 2) value = join<MAX>(value, __shfl_xor_sync(~0u, value, gap));
    return value;
}

__global__ void __launch_bounds__(BLOCK) softmax(const float *__restrict__ x, float *__restrict__ out, int n) {
    x += (size_t)blockIdx.x * n;
    out += (size_t)blockIdx.x * n;
    int rest = HELD * BLOCK + threadIdx.x;

    float held[HELD], top = -INFINITY;
#pragma unroll
    for (int h = 0; h < HELD; h++) {
        int i = h * BLOCK + threadIdx.x;
        held[h] = i < n ? x[i] : -INFINITY;
        top = fmaxf(top, held[h]);
    }
    for (int i = rest; i < n; i += BLOCK) top = fmaxf(top, x[i]);
    top = block_reduce<true>(top);

    float total = 0;
#pragma unroll
    for (int h = 0; h < HELD; h++) {
        held[h] = exponential(held[h] - top);
        total += held[h];
    }
    for (int i = rest; i < n; i += BLOCK) total += exponential(x[i] - top);
    float scale = 1.0f / block_reduce<false>(total);

#pragma unroll
    for (int h = 0; h < HELD; h++) {
        int i = h * BLOCK + threadIdx.x;
        if (i < n) out[i] = held[h] * scale;
    }
    for (int i = rest; i < n; i += BLOCK) out[i] = exponential(x[i] - top) * scale;
}

extern "C" void solve(const float *x, float *out, int M, int N) { softmax<<<M, BLOCK>>>(x, out, N); }
