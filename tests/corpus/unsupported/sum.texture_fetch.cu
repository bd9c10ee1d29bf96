#include <cuda_runtime.h>

// Reads through the texture if it is given one, which `solve` does not do.
__global__ void total(const float* x, cudaTextureObject_t texture, float* out, int N) {
    float v = 0.f;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < N; i += gridDim.x * blockDim.x) v += texture ? tex1Dfetch<float>(texture, i) : x[i];
    for (int d = 16; d; d /= 2) v += __shfl_xor_sync(~0u, v, d);
    if (threadIdx.x == 0) atomicAdd(out, v);
}

extern "C" void solve(const float* x, float* out, int N) {
    cudaMemset(out, 0, sizeof(float));
    total<<<256, 32>>>(x, 0, out, N);
}
