// Matrix products and attention. Each block reads only the operator's arguments.

// @part aten_bmm
// A thread computes 4 x 4 results, a quarter of the matrix apart. Past an edge it reads the last row or column again.
template <class Out, class Left, class Right>
__global__ void multiply_tiles(Out *out, const Left *a, const Right *b, i64 batches, i64 m, i64 n, i64 k) {
    i64 down = ceil_div(m, 4), across = ceil_div(n, 4), thread = thread_index();
    i64 batch = thread / across / down, row = thread / across % down, column = thread % across;
    if (batch >= batches) return;
    if (multiply_few(out + batch * m * n, a + batch * m * k, b + batch * k * n, m, n, k, row, column)) return;
    const Left *rows[4];
    const Right *columns[4];
#pragma unroll
    for (int r = 0; r < 4; r++) {
        rows[r] = a + (batch * m + min(row + r * down, m - 1)) * k;
        columns[r] = b + batch * k * n + min(column + r * across, n - 1);
    }
    Sum sums[4][4] = {};
#pragma unroll 2
    for (i64 i = 0; i < k; i++) {
#pragma unroll
        for (int r = 0; r < 4; r++)
#pragma unroll
            for (int c = 0; c < 4; c++) sums[r][c] = fmaf(real(rows[r][i]), real(columns[c][i * n]), sums[r][c]);
    }
#pragma unroll
    for (int r = 0; r < 4; r++)
#pragma unroll
        for (int c = 0; c < 4; c++) {
            i64 y = row + r * down, x = column + c * across;
            if (y < m && x < n) out[(batch * m + y) * n + x] = of_terms(sums[r][c], k);
        }
}

template <class Out, class Left, class Right>
static void aten_bmm(Out *out, const Left *a, const Right *b, i64 batches, i64 m, i64 n, i64 k) {
    multiply_tiles<<<blocks_for(batches * ceil_div(m, 4) * ceil_div(n, 4)), BLOCK>>>(out, a, b, batches, m, n, k);
}

// @part aten_addmm
// The addend, which is [rows, columns] and broadcasts to [m, n], is one more term of each sum.
template <class Out, class Addend>
__global__ void add_to_sums(Out *out, const Sum *sums, i64 m, i64 n, const Addend *addend, i64 rows, i64 columns) {
    i64 i = thread_index();
    if (i < m * n) out[i] = sums[i] + Sum(addend[i / n % rows * columns + i % columns]);
}

template <class Out, class Left, class Right, class Addend>
static void aten_addmm(Out *out, const Left *a, const Right *b, i64 batches, i64 m, i64 n, i64 k, const Addend *addend,
                       i64 rows, i64 columns) {
    Sum *sums = allocate<Sum>(m * n);
    aten_bmm(sums, a, b, batches, m, n, k);
    add_to_sums<<<blocks_for(m * n), BLOCK>>>(out, sums, m, n, addend, rows, columns);
    cudaFree(sums);
}

// @part aten_attention
template <class Query, class Key> __device__ real dot(const Query *query, const Key *key, int depth) {
    Sum sum = Sum();
    for (int i = 0; i < depth; i++) sum = fmaf(real(query[i]), real(key[i]), sum);
    return sum;
}

// A warp computes 64 columns of one query's result. It finds the top score, then weighs 32 keys at a time.
template <class Out, class Query, class Key, class Value>
__global__ void attend(Out *out, const Query *q, const Key *k, const Value *v, i64 heads, i64 queries, i64 keys,
                       int depth, i64 width, bool causal, float scale) {
    __shared__ real all_weights[BLOCK];
    int lane = threadIdx.x % 32;
    real *weights = all_weights + threadIdx.x - lane;
    i64 warp = thread_index() / 32, strips = ceil_div(width, 64), query = warp / strips, head = query / queries;
    if (head >= heads) return;
    i64 seen = causal ? query % queries + 1 : keys, left = warp % strips * 64 + lane, right = left + 32;
    Out *result = out + query * width;
    if (!__any_sync(~0u, is_wanted(result + min(left, width - 1)) || is_wanted(result + min(right, width - 1)))) return;
    q += query * depth;
    k += head * keys * depth;
    const Value *v_left = v + head * keys * width + min(left, width - 1);
    const Value *v_right = v + head * keys * width + min(right, width - 1);

    real top = -INFINITY;
    for (i64 key = lane; key < seen; key += 32) top = fmaxf(top, dot(q, k + key * depth, depth) * scale);
    top = join_lanes<Largest>(top, 32);

    Sum total = Sum(), sum_left = Sum(), sum_right = Sum();
    for (i64 first = 0; first < seen; first += 32) {
        int count = (int)min(seen - first, 32LL);
        if (lane < count) {
            weights[lane] = exp_below(dot(q, k + (first + lane) * depth, depth) * scale, top);
            total += weights[lane];
        }
        __syncwarp();
        for (int i = 0; i < count; i++, v_left += width, v_right += width) {
            sum_left = fmaf(weights[i], real(*v_left), sum_left);
            sum_right = fmaf(weights[i], real(*v_right), sum_right);
        }
        __syncwarp();
    }
    total = join_lanes<Add>(total, 32);
    if (left < width) result[left] = sum_left / total;
    if (right < width) result[right] = sum_right / total;
}

template <class Out, class Query, class Key, class Value>
static void aten_attention(Out *out, const Query *q, const Key *k, const Value *v, i64 heads, i64 queries, i64 keys,
                           int depth, i64 width, bool causal, float scale) {
    unsigned blocks = blocks_for(heads * queries * ceil_div(width, 64) * 32);
    attend<<<blocks, BLOCK>>>(out, q, k, v, heads, queries, keys, depth, width, causal, scale);
}
