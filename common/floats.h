/* Bit casts, and the narrow float formats. Written without branches on the value, so that loops over them vectorise.
 * Narrowing rounds to nearest even, and gives the NaN that a GPU gives. */
#pragma once

#include <stdint.h>
#include <string.h>

static inline uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double double_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t bits_select(int condition, uint32_t chosen, uint32_t other) {
    uint32_t mask = -(uint32_t)(condition != 0);
    return (chosen & mask) | (other & ~mask);
}

/* Reads the low 16 bits. */
static inline float float_from_half(uint32_t half) {
    uint32_t magnitude = half & 0x7fff;
    uint32_t subnormal = float_bits((float)(int32_t)magnitude * 0x1p-24f);
    uint32_t rebiased = (magnitude << 13) + bits_select(magnitude >= 0x7c00, 224U << 23, 112U << 23);
    return float_from_bits((half & 0x8000) << 16 | bits_select(magnitude < 0x400, subnormal, rebiased));
}

static inline uint32_t half_from_float(float value) {
    uint32_t bits = float_bits(value), magnitude = bits & 0x7fffffff;
    /* The last place of 0.5f is that of a subnormal half, so the addition does the rounding. */
    uint32_t subnormal = float_bits(float_from_bits(magnitude) + 0.5f) - float_bits(0.5f);
    uint32_t normal = (magnitude - (112U << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    uint32_t half = bits_select(magnitude < 113U << 23, subnormal, bits_select(magnitude < 143U << 23, normal, 0x7c00));
    return bits_select(magnitude > 0x7f800000, 0x7fff, (bits >> 16 & 0x8000) | half);
}

/* Reads the low 16 bits. */
static inline float float_from_bfloat(uint32_t bfloat) { return float_from_bits(bfloat << 16); }

static inline uint32_t bfloat_from_float(float value) {
    uint32_t bits = float_bits(value);
    return bits_select((bits & 0x7fffffff) > 0x7f800000, 0x7fff, (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/* These two read the low 8 bits. e4m3 has no infinity, and one NaN of each sign. */
static inline float float_from_e5m2(uint32_t byte) { return float_from_half(byte << 8); }

static inline float float_from_e4m3(uint32_t byte) {
    float value = float_from_half((byte & 0x80) << 8 | (byte & 0x7f) << 7) * 256;
    return float_from_bits(bits_select((byte & 0x7f) == 0x7f, 0x7fffffff, float_bits(value)));
}

/* To an 8-bit float with that many bits of `fraction`. Whatever lies beyond the code `largest` becomes it. */
static inline uint32_t byte_from_float(float value, uint32_t fraction, uint32_t bias, uint32_t largest) {
    uint32_t bits = float_bits(value), magnitude = bits & 0x7fffffff, dropped = 23 - fraction;
    uint32_t rounder = (128 - bias + dropped) << 23;
    uint32_t subnormal = float_bits(float_from_bits(magnitude) + float_from_bits(rounder)) - rounder;
    uint32_t below_half = (1U << (dropped - 1)) - 1;
    uint32_t normal = (magnitude - ((127 - bias) << 23) + below_half + (magnitude >> dropped & 1)) >> dropped;
    uint32_t byte = bits_select(magnitude < (128 - bias) << 23, subnormal, normal < largest ? normal : largest);
    return bits_select(magnitude > 0x7f800000, 0x7f, (bits >> 24 & 0x80) | byte);
}

static inline uint32_t e4m3_from_float(float value) { return byte_from_float(value, 3, 7, 0x7e); }
static inline uint32_t e5m2_from_float(float value) { return byte_from_float(value, 2, 15, 0x7b); }
