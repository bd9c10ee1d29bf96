#include <cuda_runtime.h>
#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

using Load = cub::BlockLoad<float, 128, 8, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
using Scan = cub::BlockScan<float, 128>;
using Store = cub::BlockStore<float, 128, 8, cub::BLOCK_STORE_WARP_TRANSPOSE>;

__global__ void scan(const float* x, float* out, int N) {
    __shared__ union {
        Load::TempStorage load;
        Scan::TempStorage scan;
        Store::TempStorage store;
    } temp;
    float carry = 0.f;
    for (int first = 0; first < N; first += 1024) {
        float items[8], total;
        Load(temp.load).Load(x + first, items, N - first);
        __syncthreads();
        Scan(temp.scan).InclusiveSum(items, items, total);
        __syncthreads();
        for (float& item : items) item += carry;
        carry += total;
        Store(temp.store).Store(out + first, items, N - first);
        __syncthreads();
    }
}

extern "C" void solve(const float* x, float* out, int N) { scan<<<1, 128>>>(x, out, N); }
