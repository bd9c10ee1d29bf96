// Functions that send each thread its own way. They are C too: test_flow.c includes this file for the right answers.
#ifdef __CUDACC__
#define FUNCTION static __device__
#define CALLED static __device__ __noinline__
#define TABLE static __constant__
#else
#define FUNCTION static
#define CALLED static
#define TABLE static const
#endif

FUNCTION unsigned branches(unsigned x) {
    unsigned steps = 0;
    for (x++; x != 1; steps++) x = x % 2 ? 3 * x + 1 : x / 2;
    return steps;
}

FUNCTION unsigned loops(unsigned x) {
    unsigned sum = 0;
    for (unsigned i = 0; i < x % 11; i++) {
        if ((i + x) % 3 == 0) continue;
        for (unsigned j = i; j < x % 17; j++) {
            if (j * x % 7 == 3) break;
            if (sum % 41 == 40) return sum;
            sum = sum * 3 + j;
        }
    }
    return ~sum;
}

// A loop with two ways in.
FUNCTION unsigned tangle(unsigned x) {
    unsigned sum = x;
    if (x % 2) goto middle;
    do {
        sum = sum * 5 + 1;
    middle:
        sum ^= sum >> 3;
    } while (sum % 5 && x-- % 16);
    return sum;
}

CALLED unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
FUNCTION unsigned recursion(unsigned x) { return x % 3 ? fibonacci(x % 12) : 100 + fibonacci(x % 7); }

FUNCTION unsigned cases(unsigned x) {
    for (int turn = 0; turn < 5; turn++) {
        switch (x % 11) {
        case 0: x += fibonacci(5); break;
        case 1: x = x * 7 + 2; break;
        case 2: x ^= 0x55; break;
        case 3: x = loops(x); break;
        case 4: x /= 3; break;
        case 5: return x;
        case 6: x = fibonacci(x % 6); break;
        case 7: x = x << 3 | 1; break;
        case 8: x = tangle(x); break;
        default: x -= 4;
        }
    }
    return x;
}

typedef struct {
    char tag;
    double weight;
    short parts[3];
} Record;

CALLED Record turn_over(Record record, unsigned *total) {
    Record result = {(char)(record.tag + 1), record.weight * 2, {record.parts[2], record.parts[1], record.parts[0]}};
    *total += (unsigned)record.parts[record.tag % 3];
    return result;
}

FUNCTION unsigned records(unsigned x) {
    Record record = {(char)(x % 50), x + 0.5, {-1, (short)x, -300}};
    for (unsigned i = 0; i < (unsigned)record.parts[1] % 4; i++) record = turn_over(record, &x);
    return x + (unsigned)record.tag + (unsigned)record.weight + (unsigned)record.parts[0];
}

typedef unsigned Change(unsigned);
CALLED unsigned twice(unsigned x) { return 2 * x; }
CALLED unsigned small_fibonacci(unsigned x) { return fibonacci(x % 9); }
TABLE struct { Change *step; } STEPS[] = {{twice}, {small_fibonacci}, {branches}};
FUNCTION unsigned pointers(unsigned x) { return STEPS[x % 3].step(STEPS[x / 3 % 3].step(x)); }

TABLE signed char DELTAS[] = {3, -1, 4, -1, 5, -9, 2};
FUNCTION unsigned arrays(unsigned x) {
    unsigned short counts[23] = {0};
    for (unsigned i = 0; i < x % 40; i++) counts[i * x % 23] += (unsigned short)DELTAS[(i + x) % 7];
    return counts[x % 23] + 3U * counts[x * x % 23] + counts[0];
}

#ifdef __CUDACC__
// Every lane must be back together afterwards.
#define RUN(function) \
    KERNEL(run_##function) { \
        int i = blockIdx.x * blockDim.x + threadIdx.x; \
        out[i] = function(in[i]); \
        out[1024 + i] = __activemask(); \
    }
RUN(branches) RUN(loops) RUN(tangle) RUN(recursion) RUN(cases) RUN(records) RUN(pointers) RUN(arrays)

CALLED void bump(int* place) { *place += 1000; }

KERNEL(generic) {
    __shared__ int shared[32];
    int t = threadIdx.x, local[4] = {t, t, t, t};
    shared[t] = out[t] = t;
    int* place = t % 3 == 0 ? &shared[t] : t % 3 == 1 ? &local[in[t] % 4] : &out[t];
    bump(place);
    out[32 + t] = shared[t], out[64 + t] = local[t % 4], out[96 + t] = __isShared(place) + 2 * __isGlobal(place);
}

KERNEL(jump_table) {
    asm("{ targets: .branchtargets zero, one, two; brx.idx %1, targets;"
        "zero: mov.u32 %0, 10; bra done; one: mov.u32 %0, 20; bra done; two: mov.u32 %0, 30; done: }"
        : "=r"(out[threadIdx.x]) : "r"(in[threadIdx.x] % 3));
}

KERNEL(indices) {
    int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x, lane;
    int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    out[block * 60 + thread] = 100 * block + lane;
}

CALLED int bottomless(const int* in, int n);
KERNEL(overflow) { *out = bottomless(in, 0); }
CALLED int bottomless(const int* in, int n) { return in[1] ? in[bottomless(in, n + 1) & 1] : n; } // here

KERNEL(asserts) {
    assert(in[threadIdx.x] < 5); // here
}
#endif
