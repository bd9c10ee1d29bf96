// Kernels that the tests launch by hand.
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

extern "C" void solve() {}
