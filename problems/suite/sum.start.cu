// whet's starting kernel for sum: shipped with whet, and not written by the model of this run.
// At most BLOCKS blocks stride over the vector, each thread with LOADS float4s in flight. Their totals are added by
// a second launch, or with ATOMIC by atomics after a memset.

// @tune BLOCK 128 256 512 1024
#ifndef BLOCK
#define BLOCK 256
#endif
// @tune BLOCKS 256 512 1024 2048 4096 8192
#ifndef BLOCKS
#define BLOCKS 512
#endif
// @tune LOADS 1 2 4 8
#ifndef LOADS
#define LOADS 1
#endif
// @tune ATOMIC 0 1
#ifndef ATOMIC
#define ATOMIC 0
#endif

__device__ float warp_sum(float value) {
    for (int gap = 16; gap > 0; gap /= 2) value += __shfl_xor_sync(~0u, value, gap);
    return value;
}

__global__ void __launch_bounds__(BLOCK) sum_blocks(const float *__restrict__ x, float *__restrict__ out, int n) {
    __shared__ float partials[BLOCK / 32];
    int vectors = n / 4;
    float total = 0;
    for (int first = blockIdx.x * BLOCK * LOADS + threadIdx.x; first < vectors; first += gridDim.x * BLOCK * LOADS) {
        float4 held[LOADS];
#pragma unroll
        for (int l = 0; l < LOADS; l++) {
            int i = first + l * BLOCK;
            held[l] = i < vectors ? ((const float4 *)x)[i] : make_float4(0, 0, 0, 0);
        }
#pragma unroll
        for (int l = 0; l < LOADS; l++) total += (held[l].x + held[l].y) + (held[l].z + held[l].w);
    }
    if (blockIdx.x == 0 && threadIdx.x < n % 4) total += x[vectors * 4 + threadIdx.x];

    total = warp_sum(total);
    if (threadIdx.x % 32 == 0) partials[threadIdx.x / 32] = total;
    __syncthreads();
    if (threadIdx.x >= 32) return;
    total = warp_sum(threadIdx.x < BLOCK / 32 ? partials[threadIdx.x] : 0.0f);
    if (threadIdx.x > 0) return;
    if (ATOMIC)
        atomicAdd(out, total);
    else
        out[blockIdx.x] = total;
}

extern "C" void solve(const float *x, float *out, int N) {
    int tiles = (N - 1) / (BLOCK * LOADS * 4) + 1, blocks = tiles < BLOCKS ? tiles : BLOCKS;
#if ATOMIC
    cudaMemset(out, 0, sizeof(float));
    sum_blocks<<<blocks, BLOCK>>>(x, out, N);
#else
    float *totals;
    cudaMalloc(&totals, blocks * sizeof(float));
    sum_blocks<<<blocks, BLOCK>>>(x, totals, N);
    sum_blocks<<<1, BLOCK>>>(totals, out, blocks);
    cudaFree(totals);
#endif
}
