// Indexing, grids and scratch memory.

// @part i64
typedef long long i64;

// @part ceil_div
__host__ __device__ i64 ceil_div(i64 a, i64 b) { return (a + b - 1) / b; }

// @part thread_index
__device__ i64 thread_index() { return (i64)blockIdx.x * BLOCK + threadIdx.x; }

// @part blocks_for
static unsigned blocks_for(i64 threads) { return (unsigned)ceil_div(threads, BLOCK); }

// @part allocate
template <class T> static T *allocate(i64 count) {
    void *memory;
    cudaMalloc(&memory, count * sizeof(T));
    return (T *)memory;
}
