/* What one lane computes, for the instructions that are more than a C operator (PTX ISA, section 9.7). All of these are
 * defined for every input. */
#pragma once

#include "common/floats.h"

#include <math.h>
#include <stdbool.h>

#define SCALAR static inline __attribute__((always_inline))

#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define MOST(a, b) ((a) > (b) ? (a) : (b))

/* Dividing by zero gives all ones. A double holds any 32-bit quotient exactly enough, and vectorises. */
SCALAR int32_t divide_s32(int32_t a, int32_t b) {
    double quotient = (double)a / (b ? b : 1);
    return b ? (int32_t)(quotient > INT32_MAX ? INT32_MIN : quotient) : -1;
}
SCALAR uint32_t divide_u32(uint32_t a, uint32_t b) { return b ? (uint32_t)((double)a / (b ? b : 1)) : UINT32_MAX; }
SCALAR uint64_t divide_u64(uint64_t a, uint64_t b) { return b ? a / b : UINT64_MAX; }
SCALAR uint64_t divide_s64(int64_t a, int64_t b) { return b == -1 ? -(uint64_t)a : b ? (uint64_t)(a / b) : UINT64_MAX; }

SCALAR uint32_t low_bits(uint32_t count) { return count < 32 ? (1U << (count & 31)) - 1 : UINT32_MAX; }
SCALAR uint64_t low_bits_64(uint32_t count) { return count < 64 ? (1ULL << (count & 63)) - 1 : UINT64_MAX; }

SCALAR uint64_t extract_unsigned(uint64_t a, uint32_t start, uint32_t length) {
    return (start & 255) < 64 ? a >> (start & 63) & low_bits_64(length & 255) : 0;
}

SCALAR int64_t extract_signed(int64_t a, uint32_t start, uint32_t length) {
    uint32_t unused = 64 - LEAST(length & 255, 64);
    return unused < 64 ? (int64_t)((uint64_t)(a >> LEAST(start & 255, 63)) << unused) >> unused : 0;
}

SCALAR uint64_t insert_bits(uint64_t field, uint64_t into, uint32_t start, uint32_t length) {
    uint64_t mask = (start & 255) < 64 ? low_bits_64(length & 255) << (start & 63) : 0;
    return (into & ~mask) | (field << (start & 63) & mask);
}

SCALAR uint64_t reverse_bits(uint64_t a) {
    a = (a & 0x5555555555555555) << 1 | (a >> 1 & 0x5555555555555555);
    a = (a & 0x3333333333333333) << 2 | (a >> 2 & 0x3333333333333333);
    a = (a & 0x0f0f0f0f0f0f0f0f) << 4 | (a >> 4 & 0x0f0f0f0f0f0f0f0f);
    return __builtin_bswap64(a);
}

SCALAR uint32_t leading_zeros(uint64_t a) { return a ? (uint32_t)__builtin_clzll(a) : 64; }

/* The `offset`-th set bit from `base`, counting that one: upward if it is positive, and downward if negative. */
SCALAR uint32_t find_set_bit(uint32_t bits, uint32_t base, int32_t offset) {
    if (!offset) return base < 32 && bits >> base & 1 ? base : UINT32_MAX;
    int32_t step = offset > 0 ? 1 : -1;
    for (uint32_t place = base; place < 32; place += (uint32_t)step)
        if (bits >> place & 1 && !(offset -= step)) return place;
    return UINT32_MAX;
}

SCALAR uint64_t join(uint32_t low, uint32_t high) { return (uint64_t)high << 32 | low; }

SCALAR uint32_t permute_byte(uint32_t a, uint32_t b, uint32_t selector) {
    uint32_t byte = (selector & 4 ? b : a) >> (selector & 3) * 8 & 255;
    return selector & 8 ? (byte >> 7) * 255 : byte;
}

SCALAR uint32_t permute(uint32_t a, uint32_t b, uint32_t c) {
    return permute_byte(a, b, c) | permute_byte(a, b, c >> 4) << 8 | permute_byte(a, b, c >> 8) << 16 |
           permute_byte(a, b, c >> 12) << 24;
}

SCALAR uint32_t logic_table(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
    uint32_t result = 0;
    for (uint32_t row = 0; row < 8; row++)
        result |= -(table >> row & 1) & (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

SCALAR uint32_t dot_bytes(uint32_t a, bool a_signed, uint32_t b, bool b_signed, uint32_t sum) {
    for (int shift = 0; shift < 32; shift += 8) {
        int32_t x = (int32_t)(a >> shift & 255), y = (int32_t)(b >> shift & 255);
        sum += (uint32_t)((a_signed ? (x ^ 128) - 128 : x) * (b_signed ? (y ^ 128) - 128 : y));
    }
    return sum;
}

/* The two halves of `a`, times the two low bytes of `b`. */
SCALAR uint32_t dot_halves(uint32_t a, uint32_t b, bool is_signed, uint32_t sum) {
    for (int i = 0; i < 2; i++) {
        int32_t x = (int32_t)(a >> 16 * i & 0xffff), y = (int32_t)(b >> 8 * i & 255);
        sum += (uint32_t)(is_signed ? ((x ^ 0x8000) - 0x8000) * ((y ^ 128) - 128) : x * y);
    }
    return sum;
}

/* A NaN loses to a number, and -0 is less than +0. */
SCALAR float least_f32(float a, float b) {
    return a == b ? float_from_bits(float_bits(a) | float_bits(b)) : a < b || b != b ? a : b;
}
SCALAR float most_f32(float a, float b) {
    return a == b ? float_from_bits(float_bits(a) & float_bits(b)) : a > b || b != b ? a : b;
}
SCALAR double least_f64(double a, double b) {
    return a == b ? double_from_bits(double_bits(a) | double_bits(b)) : a < b || b != b ? a : b;
}
SCALAR double most_f64(double a, double b) {
    return a == b ? double_from_bits(double_bits(a) & double_bits(b)) : a > b || b != b ? a : b;
}

SCALAR float flush(float a) { return fabsf(a) < 0x1p-126f ? copysignf(0, a) : a; }
SCALAR float saturate(float a) { return a > 0 ? LEAST(a, 1.0f) : 0; }
SCALAR float rectify(float a) { return a < 0 ? 0 : a; }

SCALAR float low_float(uint64_t pair) { return float_from_bits((uint32_t)pair); }
SCALAR float high_float(uint64_t pair) { return float_from_bits((uint32_t)(pair >> 32)); }
SCALAR uint64_t pair_of(float low, float high) { return join(float_bits(low), float_bits(high)); }
SCALAR uint64_t fma_pairs(uint64_t a, uint64_t b, uint64_t c) {
    return pair_of(fmaf(low_float(a), low_float(b), low_float(c)), fmaf(high_float(a), high_float(b), high_float(c)));
}

SCALAR float power_of_two(int32_t exponent) { return float_from_bits((uint32_t)(exponent + 127) << 23); }

/* Within the 2 ulp that ex2.approx promises: the Taylor series of 2^f on [-1/2, 1/2], to the seventh power. */
SCALAR float exp2_approximate(float a) {
    float x = a > -151 ? LEAST(a, 129.0f) : -151, whole = (x + 0x1.8p23f) - 0x1.8p23f, f = x - whole;
    float sum = ((1.5252734e-5f * f + 1.5403530e-4f) * f + 1.3333558e-3f) * f + 9.6181291e-3f;
    sum = (((sum * f + 5.5504109e-2f) * f + 2.4022651e-1f) * f + 6.9314718e-1f) * f + 1;
    int32_t exponent = (int32_t)whole, half = exponent / 2;
    return a != a ? a : sum * power_of_two(half) * power_of_two(exponent - half);
}

/* To ten explicit bits, ties away from zero. */
SCALAR float round_to_tf32(float a) { return a != a ? a : float_from_bits((float_bits(a) + 0x1000) & ~0x1fffU); }

/* Rounds to odd, after which rounding to a narrower type is as if done once. */
SCALAR float narrow_to_odd(double a) {
    float nearest = (float)a;
    uint32_t bits = float_bits(nearest) - (fabs((double)nearest) > fabs(a));
    return a != a || nearest == a ? nearest : float_from_bits(bits | 1);
}

/* Moves a 16-bit float, rounded to `nearest`, to the neighbour of `exact` that is down (-1), inward (0) or up (1). */
SCALAR uint32_t redirect(uint32_t bits, float nearest, float exact, int direction) {
    bool inward = direction == 0 || (direction < 0) != (signbit(exact) != 0);
    return inward ? bits - (fabsf(nearest) > fabsf(exact)) : bits + (fabsf(nearest) < fabsf(exact));
}
SCALAR uint32_t half_directed(float a, int direction) {
    return redirect(half_from_float(a), float_from_half(half_from_float(a)), a, direction);
}
SCALAR uint32_t bfloat_directed(float a, int direction) {
    return redirect(bfloat_from_float(a), float_from_bfloat(bfloat_from_float(a)), a, direction);
}

/* Conversions to integers saturate. NaN gives 0, or the sign bit alone if either type has 64 bits. */
SCALAR int32_t s32_from_float(float a) { return a >= 0x1p31f ? INT32_MAX : (int32_t)(a != a ? 0 : MOST(a, -0x1p31f)); }
SCALAR uint32_t u32_from_float(float a) { return a >= 0x1p32f ? UINT32_MAX : (uint32_t)(a > 0 ? a : 0); }
SCALAR int32_t s32_from_double(double a) { return a >= 0x1p31 ? INT32_MAX : (int32_t)MOST(a, -0x1p31); }
SCALAR uint32_t u32_from_double(double a) {
    return a != a ? 1U << 31 : a >= 0x1p32 ? UINT32_MAX : (uint32_t)MOST(a, 0);
}
SCALAR int64_t s64_from_double(double a) { return a >= 0x1p63 ? INT64_MAX : (int64_t)MOST(a, -0x1p63); }
SCALAR uint64_t u64_from_double(double a) {
    return a != a ? 1ULL << 63 : a >= 0x1p64 ? UINT64_MAX : (uint64_t)MOST(a, 0);
}
