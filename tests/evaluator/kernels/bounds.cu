// With 32 threads each of these is in bounds, or aligned; thread 32 is not.
#define t ((int)threadIdx.x)
enum { WORDS = 16384 };

__constant__ int table[32];
__device__ int variable[32];
extern __shared__ int dynamic[];

KERNEL(read_after) { out[t] = in[WORDS - 32 + t]; } // here
KERNEL(write_before) { out[31 - t] = 1; } // here
KERNEL(write_far) { out[(long long)(t / 32) << 32] = 1; } // here
KERNEL(write_null) { ((int*)((size_t)out * in[t < 32]))[t] = 1; } // here
KERNEL(vector_after) { ((int4*)out)[WORDS / 4 - 32 + t] = make_int4(t, t, t, t); } // here
KERNEL(atomic_after) { atomicAdd(out + WORDS - 32 + t, 1); } // here
KERNEL(constant_after) { out[t] = table[t]; } // here
KERNEL(variable_after) { variable[t] = 1; } // here
KERNEL(dynamic_after) { dynamic[t] = 1; } // here
KERNEL(write_input) { (t < 32 ? out : (int*)in)[t] = 1; } // here

KERNEL(shared_after) {
    __shared__ volatile int first[32], second[64];
    second[t] = 1;
    first[t] = 1; // here
}

KERNEL(shared_before) {
    __shared__ volatile int first[64], second[32];
    first[t] = 1;
    second[31 - t] = 1; // here
}

KERNEL(local_after) {
    int array[32];
    for (int i = 0; i < 32; i++) array[in[i]] = i;
    out[t] = array[t]; // here
}

KERNEL(copy_after) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" :: "r"((unsigned)__cvta_generic_to_shared(dynamic + t % 32)), "l"(in + WORDS - 32 + t)); // here
}

KERNEL(misaligned_global) { ((int4*)out)[t] = *(const int4*)(in + t / 32 * 2); } // here
KERNEL(misaligned_shared) { *(long long*)(dynamic + t / 32) = t; } // here
KERNEL(misaligned_atomic) { atomicAdd((float4*)(out + t / 32), make_float4(1, 1, 1, 1)); } // here

KERNEL(misaligned_local) {
    __align__(8) int array[32];
    for (int i = 0; i < 32; i++) array[in[i]] = i;
    ((long long*)out)[t] = *(long long*)(array + t / 32); // here
}

// The last lane of a full warp, which the vector paths must not miss.
KERNEL(last_lane) { out[t] = in[WORDS - 31 + t]; } // here

KERNEL(texture) { *out = tex1Dfetch<int>(*(const cudaTextureObject_t*)in, 0); } // here
KERNEL(sm_number) { asm volatile("mov.u32 %0, %%smid;" : "=r"(*out)); } // here
KERNEL(im2col) {
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes [%0], [%1, {%0, %0, %0}], [%0], {%2};" :: "r"(*in), "l"(in), "h"((short)0)); // here
}
