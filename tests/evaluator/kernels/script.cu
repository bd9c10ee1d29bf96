// Runs the script of test_races.c that `in` holds. The accesses are plain, and are inline PTX so that all are kept.
enum { MOVES = 10, BLOCKS = 2, THREADS = 64, ARENA_BYTES = 1024 };
enum { READ, WRITE, COPY, WAIT_FOR_COPIES, SYNC_WARP, SYNC_HALF_WARP, SYNC_BLOCK };
struct Move { int kind, bytes, shared, padding, offsets[BLOCKS * THREADS], values[BLOCKS * THREADS]; };

#define LOAD(type, registers) asm volatile("{ .reg .b32 a, b, c, d; ld." type " " registers ", [%0]; }" :: "l"(place) : "memory")
#define STORE(type, registers) asm volatile("st." type " [%0], " registers ";" :: "l"(place), "r"(value) : "memory")
#define FETCH(bytes) asm volatile("cp.async.ca.shared.global [%0], [%1], " #bytes ";" :: "r"((unsigned)__cvta_generic_to_shared(place)), "l"(source) : "memory")

__device__ void access(int kind, int bytes, char* place, int value, const int4* source) {
    switch (kind * 32 + bytes) {
        case READ * 32 + 1: LOAD("u8", "a"); break;
        case READ * 32 + 2: LOAD("u16", "a"); break;
        case READ * 32 + 4: LOAD("u32", "a"); break;
        case READ * 32 + 8: LOAD("v2.u32", "{a, b}"); break;
        case READ * 32 + 16: LOAD("v4.u32", "{a, b, c, d}"); break;
        case WRITE * 32 + 1: STORE("u8", "%1"); break;
        case WRITE * 32 + 2: STORE("u16", "%1"); break;
        case WRITE * 32 + 4: STORE("u32", "%1"); break;
        case WRITE * 32 + 8: STORE("v2.u32", "{%1, %1}"); break;
        case WRITE * 32 + 16: STORE("v4.u32", "{%1, %1, %1, %1}"); break;
        case COPY * 32 + 4: FETCH(4); break;
        case COPY * 32 + 8: FETCH(8); break;
        case COPY * 32 + 16: FETCH(16); break;
    }
}

__device__ void play(const Move* moves, char* global) {
    __shared__ __align__(128) char arena[ARENA_BYTES];
    int thread = blockIdx.x * THREADS + threadIdx.x;
    for (int i = 0; i < MOVES; i++) {
        const Move& move = moves[i];
        if (move.kind == SYNC_BLOCK) __syncthreads();
        else if (move.kind == SYNC_WARP) __syncwarp();
        else if (move.kind == SYNC_HALF_WARP) __syncwarp(0xffffu << (thread & 16));
        else if (move.kind == WAIT_FOR_COPIES) asm volatile("cp.async.wait_all;" ::: "memory");
        else if (move.offsets[thread] >= 0)
            access(move.kind, move.bytes, (move.shared ? arena : global) + move.offsets[thread], move.values[thread], (const int4*)(moves + MOVES) + i * BLOCKS * THREADS + thread);
    }
    asm volatile("cp.async.wait_all;" ::: "memory");
}

KERNEL(script) { play((const Move*)in, (char*)out); }

// Where an mbarrier is in use, a __syncthreads does not settle all of shared memory.
KERNEL(script_beside_an_mbarrier) {
    __shared__ long long bar;
    if (threadIdx.x == 0) asm volatile("mbarrier.init.b64 [%0], 1;" :: "l"(&bar) : "memory");
    play((const Move*)in, (char*)out);
}
