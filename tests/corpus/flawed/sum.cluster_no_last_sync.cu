#include <cuda_runtime.h>
#include <cooperative_groups.h>

__device__ float warp_sum(float v) {
    for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
    return v;
}

// The sum of this warp's share of x, in every lane.
__device__ float share(const float* x, int n) {
    float v = 0.f;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) v += x[i];
    return warp_sum(v);
}

__global__ void __cluster_dims__(4) total(const float* x, float* out, int N) {
    __shared__ float mine;
    auto cluster = cooperative_groups::this_cluster();
    float v = share(x, N);
    if (threadIdx.x == 0) mine = v;
    cluster.sync();
    if (cluster.block_rank() == 0 && threadIdx.x == 0) {
        for (int rank = 1; rank < 4; rank++) v += *cluster.map_shared_rank(&mine, rank);
        atomicAdd(out, v);
    }
}

extern "C" void solve(const float* x, float* out, int N) {
    cudaMemset(out, 0, sizeof(float));
    total<<<64, 32>>>(x, out, N);
}
