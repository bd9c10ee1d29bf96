#include <cuda.h>

// As in test_tensors.c.
enum Action { TENSOR_LOAD, TENSOR_MULTICAST, TENSOR_STORE, TENSOR_ADD };
enum Home { IN_PARAMETER, IN_CONSTANT, IN_GLOBAL, IN_NARROW_PARAMETER };
struct Copy {
    int action, home, type, rank, swizzle, fill;
    int sizes[5], strides[4], box[5], steps[5], corner[5];
    int shared_offset, bytes;
};

enum { TILE_WORDS = 2048 };
__constant__ CUtensorMap constant_map;

#define CORNER "r"(c[0]), "r"(c[1]), "r"(c[2]), "r"(c[3]), "r"(c[4])
#define BY_RANK(before, after, ...) switch (copy.rank) { case 1: PTX(before("1d") "{%0}]" after, CORNER, __VA_ARGS__); break; case 2: PTX(before("2d") "{%0, %1}]" after, CORNER, __VA_ARGS__); break; case 3: PTX(before("3d") "{%0, %1, %2}]" after, CORNER, __VA_ARGS__); break; case 4: PTX(before("4d") "{%0, %1, %2, %3}]" after, CORNER, __VA_ARGS__); break; default: PTX(before("5d") "{%0, %1, %2, %3, %4}]" after, CORNER, __VA_ARGS__); }
#define PREFETCHING(rank) "cp.async.bulk.prefetch.tensor." rank ".L2.global.tile [%5, "
#define LOADING(rank) "cp.async.bulk.tensor." rank ".shared::cluster.global.mbarrier::complete_tx::bytes [%6], [%5, "
#define SPREADING(rank) "cp.async.bulk.tensor." rank ".shared::cluster.global.tile.mbarrier::complete_tx::bytes.multicast::cluster [%6], [%5, "
#define STORING(rank) "cp.async.bulk.tensor." rank ".global.shared::cta.bulk_group [%5, "
#define ADDING(rank) "cp.reduce.async.bulk.tensor." rank ".global.shared::cta.add.tile.bulk_group [%5, "

// Each block leaves the bytes that it got in its own part of `out`.
__device__ void load(const CUtensorMap* map, const Copy& copy, int* tile, int* out) {
    const int* c = copy.corner;
    BARRIER(bar, 1);
    CLUSTER_SYNC();
    if (t == 0) {
        PTX("prefetch.tensormap [%0];", "l"(map));
        BY_RANK(PREFETCHING, ";", "l"(map));
        ARRIVE_EXPECTING(bar, copy.bytes);
        if (copy.action == TENSOR_LOAD) BY_RANK(LOADING, ", [%7];", "l"(map), "r"(AT(tile)), "r"(bar)) // here
        else if (RANK == 1) BY_RANK(SPREADING, ", [%7], %8;", "l"(map), "r"(AT(tile)), "r"(bar), "h"((short)3))
    }
    WAIT(bar, 0);
    for (int i = t; i < copy.bytes / 4; i += 32) out[TILE_WORDS * RANK + i] = tile[i];
    CLUSTER_SYNC();
}

// The tile starts as the first bytes of `in`. An addition is made twice.
__device__ void store(const CUtensorMap* map, const Copy& copy, int* tile, const int* in) {
    const int* c = copy.corner;
    for (int i = t; i < copy.bytes / 4; i += 32) tile[i] = in[i];
    PROXY_FENCE();
    __syncwarp();
    if (copy.action == TENSOR_STORE && t == 0) BY_RANK(STORING, ", [%6];", "l"(map), "r"(AT(tile))) // here
    if (copy.action == TENSOR_ADD && t < 2) BY_RANK(ADDING, ", [%6];", "l"(map), "r"(AT(tile)))
    COMMIT();
    WAIT_READ(0);
}

extern "C" __global__ void transfer(const __grid_constant__ CUtensorMap own, const CUtensorMap* allocated, Copy copy, const int* in, int* out) {
    __shared__ __align__(1024) int tile[TILE_WORDS];
    const CUtensorMap* map = copy.home == IN_PARAMETER ? &own : copy.home == IN_CONSTANT ? &constant_map : allocated;
    // As LLVM takes a parameter's address.
    if (copy.home == IN_NARROW_PARAMETER)
        asm("{ .reg .b32 low; .reg .b64 wide; mov.b32 low, transfer_param_0; cvt.u64.u32 wide, low; cvta.param.u64 %0, wide; }" : "=l"(map));
    if (copy.home == IN_GLOBAL) PTX("fence.proxy.tensormap::generic.acquire.sys [%0], 128;", "l"(map));
    if (copy.action < TENSOR_STORE) load(map, copy, tile + copy.shared_offset / 4, out);
    else store(map, copy, tile + copy.shared_offset / 4, in);
}

extern "C" void solve(const int* in, int* out, Copy copy) {
    cuuint64_t sizes[5], strides[4];
    cuuint32_t box[5], steps[5];
    for (int i = 0; i < copy.rank; i++) {
        sizes[i] = copy.sizes[i];
        box[i] = copy.box[i];
        steps[i] = copy.steps[i] ? copy.steps[i] : 1;
        if (i) strides[i - 1] = copy.strides[i - 1];
    }
    CUtensorMap map, *allocated = nullptr;
    cuTensorMapEncodeTiled(&map, (CUtensorMapDataType)copy.type, copy.rank, copy.action < TENSOR_STORE ? (void*)in : out, sizes, strides, box, steps,
                           CU_TENSOR_MAP_INTERLEAVE_NONE, (CUtensorMapSwizzle)copy.swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B, (CUtensorMapFloatOOBfill)copy.fill);
    if (copy.home == IN_CONSTANT) cudaMemcpyToSymbol(constant_map, &map, sizeof map);
    if (copy.home == IN_GLOBAL) cudaMalloc(&allocated, sizeof map);
    if (copy.home == IN_GLOBAL) cudaMemcpy(allocated, &map, sizeof map, cudaMemcpyHostToDevice);

    unsigned blocks = copy.action == TENSOR_MULTICAST ? 2 : 1;
    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {blocks, 1, 1};
    cudaLaunchConfig_t launch = {dim3(blocks), dim3(32), 0, 0, &cluster, 1};
    cudaLaunchKernelEx(&launch, transfer, map, allocated, copy, in, out);
    cudaFree(allocated);
}
