// Kernels that the tests launch by hand, and a `solve` for those that need a launcher.
#include <cuda.h>

__device__ int counter = 40;
static __device__ int hidden;
__constant__ int factor = 3;

struct Span {
    int count;
    int *data;
};

extern "C" __global__ void add(int amount, Span span) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < span.count) span.data[i] += amount;
}

extern "C" __global__ void follow(int **pointer) { **pointer = 7; }

extern "C" __global__ void count() {
    counter += factor + hidden++;
}

extern "C" __global__ void __launch_bounds__(64) stage(int *out, int last) {
    extern __shared__ int staged[];
    staged[last] = last;
    __syncthreads();
    *out = staged[last];
}

extern "C" __global__ void read_cluster(int *out) {
    asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(out[blockIdx.x]));
}

extern "C" __global__ void __cluster_dims__(2) read_pair(int *out) {
    asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(*out));
}

struct Maps {
    int *out;
    CUtensorMap own;
    const CUtensorMap *in_memory;
};
__constant__ CUtensorMap constant_map;

// Takes the box at (4, 1) through each map, and gives its last element.
extern "C" __global__ void read_boxes(char padding, const __grid_constant__ Maps maps) {
    __shared__ alignas(128) int box[2][4];
    __shared__ uint64_t barrier;
    uint32_t to = __cvta_generic_to_shared(box), gate = __cvta_generic_to_shared(&barrier);
    const CUtensorMap *each[] = {&maps.own, maps.in_memory, &constant_map};
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(gate));
    for (int i = 0; i < 3; i++) {
        asm volatile("{ .reg .pred done;"
                     "fence.proxy.async;"
                     "mbarrier.arrive.expect_tx.shared.b64 _, [%1], 32;"
                     "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%2, {4, 1}], [%1];"
                     "wait: mbarrier.try_wait.parity.shared.b64 done, [%1], %3;"
                     "@!done bra wait; }" ::"r"(to), "r"(gate), "l"(each[i]), "r"(i % 2) : "memory");
        maps.out[i] = box[1][3];
    }
}

static CUtensorMap map_rows(int *first) {
    CUtensorMap map;
    cuuint64_t extents[] = {8, 3}, stride = 48;
    cuuint32_t box[] = {4, 2}, steps[] = {1, 1};
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, first, extents, &stride, box, steps, {}, {}, {}, {});
    return map;
}

extern "C" void solve() {
    int *data, values[64];
    for (int i = 0; i < 64; i++) values[i] = i;
    cudaMalloc(&data, sizeof values);
    cudaMemcpy(data, values, sizeof values, cudaMemcpyHostToDevice);
    CUtensorMap *in_memory, second = map_rows(data + 4), third = map_rows(data + 8);
    cudaMalloc(&in_memory, sizeof second);
    cudaMemcpy(in_memory, &second, sizeof second, cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(constant_map, &third, sizeof third);
    read_boxes<<<1, 1>>>(0, {data, map_rows(data), in_memory});
}
