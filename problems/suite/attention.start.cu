// whet's starting kernel for attention: shipped with whet, and not written by the model of this run.
// An online softmax over tiles of KEYS keys in shared memory. A block takes QUERIES queries, LANES threads share a
// query's 64 columns, and the running result is rescaled once every GROUP keys.

// @tune QUERIES 32 64 128
#ifndef QUERIES
#define QUERIES 64
#endif
// @tune KEYS 16 32 64
#ifndef KEYS
#define KEYS 32
#endif
// @tune LANES 1 2 4 8
#ifndef LANES
#define LANES 4
#endif
// @tune GROUP 2 4 8
#ifndef GROUP
#define GROUP 2
#endif
// @tune FAST_EXP 0 1
#ifndef FAST_EXP
#define FAST_EXP 0
#endif

constexpr int THREADS = QUERIES * LANES, VECTORS = 64 / 4, MINE = VECTORS / LANES;

__device__ float exponential(float x) { return FAST_EXP ? __expf(x) : expf(x); }

// The whole warp must call this.
__device__ float score(const float4 (&query)[MINE], const float4 *key) {
    float sum = 0;
#pragma unroll
    for (int i = 0; i < MINE; i++) {
        float4 a = query[i], b = key[i * LANES];
        sum = fmaf(a.x, b.x, fmaf(a.y, b.y, fmaf(a.z, b.z, fmaf(a.w, b.w, sum))));
    }
    for (int gap = LANES / 2; gap > 0; gap /= 2) sum += __shfl_xor_sync(~0u, sum, gap);
    return sum * 0.125f;
}

__device__ float4 scaled(float4 v, float s) { return make_float4(v.x * s, v.y * s, v.z * s, v.w * s); }

__device__ void add_weighted(float4 (&result)[MINE], float weight, const float4 *value) {
#pragma unroll
    for (int i = 0; i < MINE; i++) {
        float4 v = value[i * LANES], r = result[i];
        result[i] = make_float4(r.x + weight * v.x, r.y + weight * v.y, r.z + weight * v.z, r.w + weight * v.w);
    }
}

__global__ void __launch_bounds__(THREADS) attention(const float4 *__restrict__ q, const float4 *__restrict__ k,
                                                     const float4 *__restrict__ v, float4 *__restrict__ out, int s) {
    __shared__ float4 keys[KEYS * VECTORS], values[KEYS * VECTORS];
    // The last queries have the most work, so they start first.
    int first = (gridDim.y - 1 - blockIdx.y) * QUERIES, row = first + threadIdx.x / LANES, lane = threadIdx.x % LANES;
    int last_row_of_warp = first + (threadIdx.x | 31) / LANES;
    size_t head = (size_t)blockIdx.x * s * VECTORS, mine = head + (size_t)row * VECTORS + lane;

    float4 query[MINE], result[MINE] = {};
#pragma unroll
    for (int i = 0; i < MINE; i++) query[i] = q[mine + i * LANES];
    float top = -INFINITY, total = 0;

    for (int tile = 0; tile < first + QUERIES; tile += KEYS) {
        for (int i = threadIdx.x; i < KEYS * VECTORS; i += THREADS) {
            keys[i] = k[head + (size_t)tile * VECTORS + i];
            values[i] = v[head + (size_t)tile * VECTORS + i];
        }
        __syncthreads();
#pragma unroll 1
        for (int key = 0; key < KEYS && tile + key <= last_row_of_warp; key += GROUP) {
            float scores[GROUP], old_top = top;
#pragma unroll
            for (int g = 0; g < GROUP; g++) {
                scores[g] = score(query, &keys[(key + g) * VECTORS + lane]);
                if (tile + key + g > row) scores[g] = -INFINITY;
                top = fmaxf(top, scores[g]);
            }
            // Every query sees key 0, so `top` is finite from the first group on.
            float shrink = exponential(old_top - top);
            total *= shrink;
#pragma unroll
            for (int i = 0; i < MINE; i++) result[i] = scaled(result[i], shrink);
#pragma unroll
            for (int g = 0; g < GROUP; g++) {
                float weight = exponential(scores[g] - top);
                total += weight;
                add_weighted(result, weight, &values[(key + g) * VECTORS + lane]);
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < MINE; i++) out[mine + i * LANES] = scaled(result[i], 1.0f / total);
}

extern "C" void solve(const float *q, const float *k, const float *v, float *out, int B, int H, int S) {
    attention<<<dim3(B * H, S / QUERIES), THREADS>>>((const float4 *)q, (const float4 *)k, (const float4 *)v,
                                                     (float4 *)out, S);
}
