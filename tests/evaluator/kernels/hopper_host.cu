// What a launcher does for Hopper: tensor maps and clusters. The tests read the plans.
#include <cassert>
#include <cuda.h>
#include <cudaTypedefs.h>

struct Bundle { char tag; CUtensorMap map; };
__constant__ CUtensorMap constant_map;
CUtensorMap kept_map;

__global__ void takes_map(int before, const __grid_constant__ CUtensorMap map, int* out) { *out = before; }
__global__ void takes_bundle(const __grid_constant__ Bundle bundle) {}
__global__ void traps(const __grid_constant__ CUtensorMap map) { __trap(); }
__global__ void plain() {}
__global__ void large() {}
__global__ void __cluster_dims__(2, 2) fixed() {}
__global__ void __launch_bounds__(128, 1, 4) bounded() {}

struct Tiling {
    const void* tensor;
    CUtensorMapDataType type = CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
    cuuint32_t rank = 3;
    cuuint64_t extents[3] = {64, 20, 4}, strides[2] = {512, 128};
    cuuint32_t box[3] = {64, 8, 2}, steps[3] = {1, 2, 1};
    CUtensorMapInterleave interleave = CU_TENSOR_MAP_INTERLEAVE_NONE;
    CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_128B;
    CUtensorMapFloatOOBfill fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA;
};
#define ENCODE_WITH(function, map) \
    function(map, t.type, t.rank, (void*)t.tensor, t.extents, t.strides, t.box, t.steps, t.interleave, t.swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B, t.fill)
#define ENCODE(map) ENCODE_WITH(cuTensorMapEncodeTiled, map)

struct Clusters : cudaLaunchConfig_t {
    cudaLaunchAttribute list[3] = {{cudaLaunchAttributeProgrammaticStreamSerialization}, {cudaLaunchAttributeClusterDimension}, {cudaLaunchAttributeCooperative}};
    Clusters(dim3 grid, dim3 cluster, int cooperative = 0) : cudaLaunchConfig_t{grid, 128, 0, 0, list, 3} {
        list[1].val.clusterDim = {cluster.x, cluster.y, cluster.z};
        list[2].val.cooperative = cooperative;
    }
    operator const cudaLaunchConfig_t*() const { return this; }
};

extern "C" void solve(const int* in, int* out, int line) {
    Tiling t = {in + 4};
    CUtensorMap map;
    CASE(every_way) {
        cuInit(0);
        ENCODE(&kept_map);
        takes_map<<<1, 1>>>(7, kept_map, out);
        Bundle bundle = {1};
        PFN_cuTensorMapEncodeTiled_v12000 encode;
        cudaDriverEntryPointQueryResult found;
        cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void**)&encode, 12000, cudaEnableDefault, &found);
        assert(found == cudaDriverEntryPointSuccess);
        ENCODE_WITH(encode, &bundle.map);
        cudaLaunchKernelEx(Clusters(1, dim3(0, 0, 0)), takes_bundle, bundle);
        cuGetProcAddress("cuTensorMapEncodeTiled", (void**)&encode, 12000, CU_GET_PROC_ADDRESS_DEFAULT, nullptr);
        ENCODE_WITH(encode, &map);
        cudaMemcpyToSymbol(constant_map, &map, sizeof map);
    }
    CASE(replaced) {
        cuTensorMapReplaceAddress(&kept_map, out + 8);
        takes_map<<<1, 1>>>(7, kept_map, out);
    }
    CASE(bad_rank) t.rank = 6, ENCODE(&map); // here
    CASE(bad_address) t.tensor = in + 1, ENCODE(&map); // here
    CASE(bad_map_address) ENCODE((CUtensorMap*)((char*)malloc(256) + 16)); // here
    CASE(bad_type) t.type = CUtensorMapDataType(13), ENCODE(&map); // here
    CASE(bad_extent) t.extents[2] = 0, ENCODE(&map); // here
    CASE(huge_extent) t.extents[1] = (1ULL << 32) + 1, ENCODE(&map); // here
    CASE(bad_stride) t.strides[1] = 136, ENCODE(&map); // here
    CASE(huge_stride) t.strides[0] = 1ULL << 40, ENCODE(&map); // here
    CASE(bad_box) t.box[1] = 257, ENCODE(&map); // here
    CASE(ragged_box) t.box[0] = 12, ENCODE(&map); // here
    CASE(wide_box) t.swizzle = CU_TENSOR_MAP_SWIZZLE_64B, ENCODE(&map); // here
    CASE(bad_step) t.steps[2] = 9, ENCODE(&map); // here
    CASE(bad_fill) t.type = CU_TENSOR_MAP_DATA_TYPE_UINT16, ENCODE(&map); // here
    CASE(bad_replacement) cuTensorMapReplaceAddress(&kept_map, out + 1); // here
    CASE(on_device) ENCODE((CUtensorMap*)out); // here
    CASE(interleaved) t.interleave = CU_TENSOR_MAP_INTERLEAVE_16B, ENCODE(&map); // here
    CASE(im2col) cuTensorMapEncodeIm2col(&map, t.type, 3, out, 0, 0, 0, 0, 0, 0, 0, t.interleave, t.swizzle, {}, t.fill); // here
    CASE(other_entry_point) cudaGetDriverEntryPoint("cuLaunchKernel", (void**)&map, cudaEnableDefault); // here
    t.box[1] = 300;
    CASE(asserts) assert(ENCODE(&map) == CUDA_SUCCESS); // here
    CASE(ignores) ENCODE(&map), traps<<<1, 1>>>(map);
    CASE(recovers) {
        const char* name;
        CUresult result = ENCODE(&map);
        cuGetErrorName(result, &name);
        takes_map<<<1, 1>>>(10 * result + !strcmp(name, "CUDA_ERROR_INVALID_VALUE"), map, out);
    }

    CASE(clusters) {
        fixed<<<dim3(4, 6), 32>>>();
        cudaLaunchKernelEx(Clusters(dim3(6, 1, 2), dim3(3, 1, 2), 1), plain);
        cudaFuncSetAttribute(large, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
        cudaLaunchKernelEx(Clusters(16, 16), large);
        plain<<<1, 1>>>();
    }
    CASE(queries) {
        int answers[4];
        Clusters pairs(2, 2), fours(4, 4);
        pairs.blockDim = fours.blockDim = 1024;
        pairs.dynamicSmemBytes = fours.dynamicSmemBytes = 200 << 10;
        cudaFuncSetAttribute(plain, cudaFuncAttributeMaxDynamicSharedMemorySize, 200 << 10);
        cudaOccupancyMaxActiveClusters(&answers[0], plain, pairs);
        cudaOccupancyMaxActiveClusters(&answers[1], plain, fours);
        cudaOccupancyMaxPotentialClusterSize(&answers[2], plain, pairs);
        cudaOccupancyMaxPotentialClusterSize(&answers[3], bounded, pairs);
        cudaMemcpy(out, answers, sizeof answers, cudaMemcpyHostToDevice);
    }
    CASE(ragged_grid) fixed<<<dim3(4, 3), 32>>>(); // here
    CASE(other_size) cudaLaunchKernelEx(Clusters(4, 4), fixed); // here
    CASE(not_portable) cudaLaunchKernelEx(Clusters(16, 16), plain); // here
    CASE(too_large) cudaLaunchKernelEx(Clusters(32, 32), large); // here
    CASE(over_rank) cudaLaunchKernelEx(Clusters(8, 8), bounded); // here
    CASE(flat_cluster) cudaLaunchKernelEx(Clusters(2, dim3(2, 0, 0)), plain); // here
}
