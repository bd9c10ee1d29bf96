#include <cuda_runtime.h>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

__device__ float partial[256];

__global__ void total(const float* x, float* out, int N) {
    cg::grid_group grid = cg::this_grid();
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    float v = 0.f;
    for (int i = grid.thread_rank(); i < N; i += grid.size()) v += x[i];
    v = cg::reduce(warp, v, cg::plus<float>());
    if (warp.thread_rank() == 0) partial[grid.thread_rank() / 32] = v;
    grid.sync();
    if (grid.thread_rank()) return;
    v = 0.f;
    for (int i = 0; i < grid.size() / 32; i++) v += partial[i];
    *out = v;
}

extern "C" void solve(const float* x, float* out, int N) {
    void* arguments[] = {&x, &out, &N};
    cudaLaunchCooperativeKernel((void*)total, dim3(32), dim3(256), arguments);
}
