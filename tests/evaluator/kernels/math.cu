// Each thread applies one function to its element of `in`.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define MAP(name, T, value) \
    KERNEL(test_##name) { \
        int i = blockIdx.x * blockDim.x + threadIdx.x; \
        T x = ((const T*)in)[i]; \
        ((T*)out)[i] = value; \
    }
#define SINGLE(name) MAP(name, float, name(x))
#define DOUBLE(name) MAP(name, double, name(x))

SINGLE(expf) SINGLE(exp2f) SINGLE(expm1f) SINGLE(logf) SINGLE(log1pf) SINGLE(erff) SINGLE(erfcf) SINGLE(tanhf)
SINGLE(sinf) SINGLE(cosf) SINGLE(atanf) SINGLE(sqrtf) SINGLE(rsqrtf) SINGLE(roundf) SINGLE(__expf)
MAP(powf, float, powf(x, 2.5f))
DOUBLE(exp) DOUBLE(log) DOUBLE(erf) DOUBLE(tanh) DOUBLE(sin)
MAP(pow, double, pow(x, 2.5))
MAP(hexp, float, hexp(half(x)))
MAP(h2log, float, __high2float(h2log(__floats2half2_rn(1, x))))
MAP(bfloat_root, float, __low2float(h2sqrt(__floats2bfloat162_rn(x, 1))))

// The compiler cannot see these values, so it cannot fold what uses them.
#define OPAQUE(T, value) ((T)(value) * (T)in[1])

KERNEL(modifiers) {
    float third = OPAQUE(float, 1) / 3, tiny = OPAQUE(float, 0x1p-130f), flushed;
    asm("add.ftz.f32 %0, %1, %1;" : "=f"(flushed) : "f"(tiny));
    float results[] = {__fadd_rd(1, tiny), __fadd_ru(1, tiny), 1 + tiny, __fdiv_rz(in[1], 3), __saturatef(third * 9),
                       flushed, __int2float_ru(OPAQUE(int, 0x1000001)), __double2half(OPAQUE(double, 1 + 0x1p-11 + 0x1p-40)),
                       (float)__float2int_rn(OPAQUE(float, 2.5f)), (float)__float2int_rd(-third),
                       (float)__half2short_rz(OPAQUE(float, 40000)), (float)(signed char)OPAQUE(int, 200),
                       __high2float(__hgt2(__floats2half2_rn(0, third), __floats2half2_rn(third, 0)))};
    for (int i = 0; i < 13; i++) ((float*)out)[i] = results[i];
}

KERNEL(carries) {
    unsigned __int128 a = ((const unsigned __int128*)in)[threadIdx.x], b = ~((const unsigned __int128*)in)[threadIdx.x + 1];
    ((unsigned __int128*)out)[threadIdx.x] = a * b + a - (b >> 3);
    unsigned low, high, x = in[threadIdx.x] * 0x9e3779b9u;
    asm("mad.lo.cc.u32 %0, %2, %2, %2; madc.hi.u32 %1, %2, %2, 0;" : "=&r"(low), "=&r"(high) : "r"(x));
    out[128 + threadIdx.x] = high;
}

KERNEL(set_bits) { out[threadIdx.x] = __fns(OPAQUE(unsigned, 0xaaaaaaaa), 3, (int)threadIdx.x - 3); }

#if __CUDA_ARCH__ >= 1000
KERNEL(blackwell) {
    float x = in[threadIdx.x], most, least;
    asm("max.f32 %0, %1, %2, %3;" : "=f"(most) : "f"(x), "f"(9.f), "f"(20 - x));
    asm("redux.sync.min.f32 %0, %1, -1;" : "=f"(least) : "f"(5 - x));
    float2 pair = __ffma2_rn({x, 2}, {3, x}, {1, least});
    out[threadIdx.x] = most, out[32 + threadIdx.x] = pair.x, out[64 + threadIdx.x] = pair.y;
}
#endif
