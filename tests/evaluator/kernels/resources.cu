template <int COUNT> __device__ void reverse(volatile int* out) {
    int held[COUNT];
#pragma unroll
    for (int i = 0; i < COUNT; i++) held[i] = out[i];
#pragma unroll
    for (int i = 0; i < COUNT; i++) out[i] = held[COUNT - 1 - i];
}

extern "C" __global__ void roomy(int* out) {
    __shared__ int tile[250];
    tile[threadIdx.x] = *out;
    __syncthreads();
    reverse<100>(out + tile[*out]);
}

extern "C" __global__ void __launch_bounds__(1024) cramped(int* out) { reverse<100>(out); }

extern "C" void solve(int* out) { roomy<<<1, 1>>>(out), cramped<<<1, 1>>>(out); }
