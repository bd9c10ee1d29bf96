// GCC's built-in functions, which nvcc takes and NVRTC does not. They must also work in constant expressions.
#pragma once

constexpr int __whet_popcount(unsigned long long x) {
    return !__builtin_is_constant_evaluated() ? __popcll(x) : x ? 1 + __whet_popcount(x & (x - 1)) : 0;
}
constexpr int __whet_clz(unsigned long long x) { return !__builtin_is_constant_evaluated() ? __clzll(x) : x ? __whet_clz(x >> 1) - 1 : 64; }
constexpr int __whet_ctz(unsigned long long x) { return __whet_popcount(~x & (x - 1)); }
constexpr int __whet_ffs(unsigned x) { return x ? __whet_ctz(x) + 1 : 0; }

#define __builtin_popcount(...) __whet_popcount(unsigned(__VA_ARGS__))
#define __builtin_clz(...) (__whet_clz(unsigned(__VA_ARGS__)) - 32)
#define __builtin_ctz __whet_ctz
#define __builtin_ffs __whet_ffs
#define __builtin_popcountl __whet_popcount
#define __builtin_popcountll __whet_popcount
#define __builtin_clzl __whet_clz
#define __builtin_clzll __whet_clz
#define __builtin_ctzl __whet_ctz
#define __builtin_ctzll __whet_ctz
#define __builtin_inff() INFINITY
#define __builtin_huge_valf() INFINITY
#define __builtin_memcpy memcpy
#define __builtin_memset memset
#define __builtin_trap __trap
