// kernels.cl has the same two kernels, line for line.
#define TILE 16
#define GROUP 256

extern "C" __global__ void sgemm(const float* a, const float* b, float* c, int n) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

extern "C" __global__ void reduction(const float* values, float* sums, int n) {
    __shared__ float partial[GROUP];
    unsigned own = threadIdx.x, i = blockIdx.x * blockDim.x + own;
    partial[own] = i < n ? values[i] : 0;
    __syncthreads();
    for (unsigned step = blockDim.x / 2; step > 0; step /= 2) {
        if (own < step) partial[own] += partial[own + step];
        __syncthreads();
    }
    if (own == 0) sums[blockIdx.x] = partial[0];
}
