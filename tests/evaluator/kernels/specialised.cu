// The second and third warpgroups need more registers than the 168 that each thread starts with.
extern "C" __global__ void __launch_bounds__(384, 1) specialised(volatile int* out) {
    if (threadIdx.x < 128) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 240;");
        int held[200];
#pragma unroll
        for (int i = 0; i < 200; i++) held[i] = out[i];
#pragma unroll
        for (int i = 0; i < 200; i++) out[i] = held[199 - i];
    }
}

extern "C" void solve(int* out) { specialised<<<1, 384>>>(out); }
