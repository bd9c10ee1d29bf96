// whet's starting kernel for transpose: shipped with whet, and not written by the model of this run.
// A block of TILE x ROWS threads turns a square tile in shared memory, so that loads and stores both run along rows.
// PAD shifts the tile's rows across the banks.

// @tune TILE 16 32 64
#ifndef TILE
#define TILE 32
#endif
// @tune ROWS 2 4 8 16
#ifndef ROWS
#define ROWS 16
#endif
// @tune PAD 0 1 2
#ifndef PAD
#define PAD 1
#endif

__global__ void __launch_bounds__(TILE *ROWS)
    transpose(const float *__restrict__ x, float *__restrict__ out, int m, int n) {
    __shared__ float tile[TILE][TILE + PAD];
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE, across = threadIdx.x;
#pragma unroll
    for (int step = 0; step < TILE; step += ROWS) {
        int down = step + threadIdx.y;
        if (top + down < m && left + across < n) tile[down][across] = x[(size_t)(top + down) * n + left + across];
    }
    __syncthreads();
#pragma unroll
    for (int step = 0; step < TILE; step += ROWS) {
        int down = step + threadIdx.y;
        if (left + down < n && top + across < m) out[(size_t)(left + down) * m + top + across] = tile[across][down];
    }
}

extern "C" void solve(const float *x, float *out, int M, int N) {
    transpose<<<dim3((N + TILE - 1) / TILE, (M + TILE - 1) / TILE), dim3(TILE, ROWS)>>>(x, out, M, N);
}
