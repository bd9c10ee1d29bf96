/* The approximate instructions (PTX ISA, section 9.7.3), as polynomials that vectorise and give the same bits on every
 * path. Each is within the error that the ISA allows. */
#pragma once

#include "evaluator/emulator/lanes/scalar.h"

SCALAR float power_of_two(int32_t exponent) { return float_from_bits((uint32_t)(exponent + 127) << 23); }

/* 2^f on [-1/2, 1/2] is interpolated at Chebyshev's nodes. The power of two comes in two factors, as it may be out of
 * range itself. */
SCALAR float exp2_approximate(float a) {
    uint32_t size = float_bits(fabsf(a));
    float x = copysignf(float_from_bits(LEAST(size, float_bits(151))), a), shifted = x + 0x1.8p23f;
    float f = x - (shifted - 0x1.8p23f), z = f * f;
    float high = (1.54531629e-4f * f + 1.33908634e-3f) * z + (9.61808256e-3f * f + 5.55035711e-2f);
    float sum = (high * z + (2.40226508e-1f * f + 6.93147188e-1f)) * f + 1;
    int32_t exponent = (int32_t)(float_bits(shifted) - float_bits(0x1.8p23f)), half = exponent >> 1;
    float power = float_from_bits(float_bits(sum) + ((uint32_t)half << 23)) * power_of_two(exponent - half);
    return float_from_bits(float_bits(power) | -(uint32_t)(a != a) >> 1);
}

/* With a = m 2^e and m within a factor of sqrt 2 of 1, ln m is 2 atanh((m - 1) / (m + 1)). */
SCALAR float log2_approximate(float a) {
    bool tiny = a < 0x1p-126f;
    uint32_t bits = float_bits(a * choose(tiny, 0x1p24f, 1));
    int32_t exponent = (int32_t)(bits - float_bits(0.70710678f)) >> 23;
    float m = float_from_bits(bits - ((uint32_t)exponent << 23)), s = (m - 1) / (m + 1), z = s * s;
    float sum = (((0.32059890f * z + 0.41219858f) * z + 0.57707802f) * z + 0.96179669f) * z + 2.8853901f;
    float logarithm = ((float)exponent - choose(tiny, 24, 0)) + s * sum;
    return choose(a > 0, choose(a < INFINITY, logarithm, a), choose(a == 0, -INFINITY, NAN));
}

/* `a` less the nearest multiple of pi, and the sign that this takes away. From 2^40, any angle serves. */
SCALAR float reduce_angle(float a, float *sign) {
    double x = choose(fabsf(a) < 0x1p40f, a, a - a), shifted = x * M_1_PI + 0x1.8p52;
    *sign = float_from_bits((uint32_t)double_bits(shifted) << 31 | float_bits(1));
    return (float)(x - (shifted - 0x1.8p52) * M_PI);
}

SCALAR float sine_approximate(float a) {
    float sign, x = reduce_angle(a, &sign), z = x * x;
    float sum = ((1.6059044e-10f * z - 2.5052108e-8f) * z + 2.7557319e-6f) * z - 1.9841270e-4f;
    float sine = x * (((sum * z + 8.3333333e-3f) * z - 1.6666667e-1f) * z + 1);
    return sign * limit(sine, 1);
}

SCALAR float cosine_approximate(float a) {
    float sign, x = reduce_angle(a, &sign), z = x * x;
    float sum = ((2.0876757e-9f * z - 2.7557319e-7f) * z + 2.4801587e-5f) * z - 1.3888889e-3f;
    return sign * (((sum * z + 4.1666667e-2f) * z - 0.5f) * z + 1);
}

/* Near 0, where the exponential would cancel, Lambert's continued fraction. Both share one division. */
SCALAR float tanh_approximate(float a) {
    float x = fabsf(a), z = x * x;
    bool near = x < 1;
    float above = choose(near, z * ((z + 189) * z + 3465), 2);
    float below = choose(near, ((z + 210) * z + 4725) * z + 10395, exp2_approximate(x * 2.8853901f) + 1);
    return copysignf(choose(near, x, 1) - choose(near, x, 1) * (above / below), a);
}

/* a * (1 / b), where the reciprocal of a number above 2^126 is 0. */
SCALAR float divide_approximate(float a, float b) { return a / choose(fabsf(b) > 0x1p126f, b * INFINITY, b); }

/* The 1.11.20 format of the gross approximations, in the upper word of a double. It has no subnormals. */
SCALAR double upper_word(uint64_t bits) {
    return double_from_bits(bits & (bits << 1 >> 53 ? 0xffffffff00000000 : 1ULL << 63));
}
SCALAR double gross_input(double a) { return upper_word(double_bits(a)); }
SCALAR double gross_result(double a) {
    return a != a ? double_from_bits(0x7fffffff00000000) : upper_word(double_bits(a) + 0x80000000);
}
