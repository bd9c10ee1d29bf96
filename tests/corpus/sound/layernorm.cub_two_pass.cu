#include <cuda_runtime.h>
#include <cub/block/block_reduce.cuh>

__global__ void normalise(const float* x, const float* weight, const float* bias, float* out, int M, int N) {
    using Reduce = cub::BlockReduce<float, 128>;
    __shared__ Reduce::TempStorage temp;
    __shared__ float mean, rstd;
    x += blockIdx.x * N, out += blockIdx.x * N;
    float s = 0.f, q = 0.f;
    for (int j = threadIdx.x; j < N; j += 128) s += x[j];
    s = Reduce(temp).Sum(s) / N;
    if (threadIdx.x == 0) mean = s;
    __syncthreads();
    for (int j = threadIdx.x; j < N; j += 128) q += (x[j] - mean) * (x[j] - mean);
    q = Reduce(temp).Sum(q) / N;
    if (threadIdx.x == 0) rstd = rsqrtf(q + 1e-5f);
    __syncthreads();
    for (int j = threadIdx.x; j < N; j += 128) out[j] = (x[j] - mean) * rstd * weight[j] + bias[j];
}

extern "C" void solve(const float* x, const float* weight, const float* bias, float* out, int M, int N) { normalise<<<M, 128>>>(x, weight, bias, out, M, N); }
