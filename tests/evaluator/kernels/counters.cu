#define t ((int)threadIdx.x)

KERNEL(contiguous) { out[t] = in[t]; }
KERNEL(shifted) { out[t] = in[t + 1]; }
KERNEL(strided) { out[t] = in[8 * t]; }

#define SHARED_STORE(name, T, index) \
    KERNEL(name) { \
        extern __shared__ int4 tile[]; \
        ((T*)tile)[index] = T{t}; \
    }
SHARED_STORE(column, int, 32 * t)
SHARED_STORE(padded_column, int, 33 * t)
SHARED_STORE(every_other, int, 2 * t)
SHARED_STORE(one_word, int, 0)
SHARED_STORE(vectors, int4, t)

KERNEL(flops) {
    float x = in[t];
    for (int i = 0; i < in[10]; i++) x = fmaf(x, x, 1);
    if (t < 8) out[32 + t] = __float_as_int(__fadd_rn(x, 3));
    out[t] = __float_as_int(x);
}

KERNEL(tensor_flops) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%0,%1}, {%0}, {%0,%1};" : "+r"(out[t]), "+r"(out[32 + t]));
}
