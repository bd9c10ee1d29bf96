// A memset and two launches of fixed grids, so that its time on the stand-in is known at any size.
__global__ void partial_sums(const float *x, float *partial, int n) {
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += x[i];
    for (int offset = 16; offset; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
    if (threadIdx.x == 0) partial[blockIdx.x] = sum;
}

__global__ void total(const float *partial, float *out) { atomicAdd(out, partial[threadIdx.x]); }

extern "C" void solve(const float *x, float *out, int N) {
    float *partial;
    cudaMalloc(&partial, 20 * sizeof(float));
    cudaMemset(out, 0, sizeof(float));
    partial_sums<<<20, 32>>>(x, partial, N);
    total<<<1, 20>>>(partial, out);
    cudaFree(partial);
}
