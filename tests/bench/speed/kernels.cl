// kernels.cu has the same two kernels, line for line.
#define TILE 16
#define GROUP 256

kernel void sgemm(global const float* a, global const float* b, global float* c, int n) {
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_group_id(0) * TILE + x, row = get_group_id(1) * TILE + y;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}

kernel void reduction(global const float* values, global float* sums, int n) {
    local float partial[GROUP];
    unsigned own = get_local_id(0), i = get_group_id(0) * get_local_size(0) + own;
    partial[own] = i < n ? values[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (unsigned step = get_local_size(0) / 2; step > 0; step /= 2) {
        if (own < step) partial[own] += partial[own + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (own == 0) sums[get_group_id(0)] = partial[0];
}
