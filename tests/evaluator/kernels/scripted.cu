// Each step of a script is an action for every thread, and then an offset for each of them, or -1.
enum { STEPS = 24, THREADS = 64, BLOCKS = 2, BYTES = 2048 };
enum { READ_2, READ_4, READ_16, WRITE_2, WRITE_4, WRITE_16, SYNC_WARP, SYNC_BLOCK };

__device__ __forceinline__ void play(const int* script, char* memory, int* sink) {
    int thread = blockIdx.x * THREADS + threadIdx.x, sum = 0;
#pragma unroll 1
    for (int step = 0; step < STEPS; step++, script += 1 + BLOCKS * THREADS) {
        int action = script[0], offset = script[1 + thread];
        int value = 0x10001 * (1 + step * BLOCKS * THREADS + thread);
        if (action == SYNC_WARP) __syncwarp();
        if (action == SYNC_BLOCK) __syncthreads();
        if (offset < 0) continue;
        if (action == READ_2) sum += *(short*)(memory + offset);
        if (action == READ_4) sum += *(int*)(memory + offset);
        if (action == READ_16) {
            int4 all = *(int4*)(memory + offset);
            sum += all.x + all.y + all.z + all.w;
        }
        if (action == WRITE_2) *(short*)(memory + offset) = value;
        if (action == WRITE_4) *(int*)(memory + offset) = value;
        if (action == WRITE_16) *(int4*)(memory + offset) = make_int4(value, value, value, value);
    }
    sink[thread] = sum;
}

KERNEL(in_global) { play(in, (char*)out, out + BYTES / 4); }

KERNEL(in_shared) {
    __shared__ __align__(16) char memory[BYTES];
    play(in, memory, out);
}
