#include "tests/arithmetic/exact.h"

#include "common/memory.h"

#include <math.h>
#include <string.h>

typedef unsigned __int128 Digits;

static const Format FORMATS[] = {
    {"f64", 11, 52, 0, false}, {"f32", 8, 23, 0, false}, {"tf32", 8, 10, 13, false}, {"bf16", 8, 7, 0, false},
    {"f16", 5, 10, 0, false},  {"e5m2", 5, 2, 0, false}, {"e4m3", 4, 3, 0, true},
};
static const Exact NOT_A_NUMBER = {.kind = EXACT_NAN};

const Format *format_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (strncmp(name, FORMATS[i].name, strlen(FORMATS[i].name)) == 0) return &FORMATS[i];
    return NULL;
}

int format_bits(const Format *format) { return 1 + format->exponent_bits + format->fraction_bits + format->padding; }
uint64_t format_sign(const Format *format) { return 1ULL << (format_bits(format) - 1); }

static uint64_t last_place(const Format *format) { return 1ULL << format->padding; }
static uint64_t least_normal(const Format *format) { return last_place(format) << format->fraction_bits; }
static int least_exponent(const Format *format) { return 2 - (1 << (format->exponent_bits - 1)); }

uint64_t format_largest(const Format *format) {
    return format_sign(format) - (format->no_infinity ? last_place(format) : least_normal(format)) - last_place(format);
}

uint64_t format_flush(const Format *format, uint64_t bits) {
    return bits % format_sign(format) < least_normal(format) ? bits & format_sign(format) : bits;
}

double format_value(const Format *format, uint64_t bits) {
    Exact value = exact_from_bits(format, bits);
    double size = value.kind == EXACT_FINITE     ? ldexp((double)(uint64_t)value.digits, value.exponent)
                  : value.kind == EXACT_INFINITE ? INFINITY
                                                 : NAN;
    return value.negative ? -size : size;
}

Exact exact_from_bits(const Format *format, uint64_t bits) {
    uint64_t size = bits & (format_sign(format) - last_place(format)), largest = format_largest(format);
    Exact value = {.negative = bits & format_sign(format)};
    if (size > largest)
        value.kind = format->no_infinity || size > largest + last_place(format) ? EXACT_NAN : EXACT_INFINITE;
    int field = (int)(size >> format->padding >> format->fraction_bits);
    value.digits = ((size & (least_normal(format) - 1)) + (field ? least_normal(format) : 0)) >> format->padding;
    value.exponent = least_exponent(format) + (field ? field - 1 : 0) - format->fraction_bits;
    return value;
}

Exact exact_from_integer(__int128 value) {
    return (Exact){.negative = value < 0, .digits = (Digits)(value < 0 ? -value : value)};
}

Exact exact_from_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return exact_from_bits(FORMATS, bits);
}

static bool is_zero(Exact a) { return a.kind == EXACT_FINITE && !a.digits; }

static int length_of(Digits digits) {
    return digits >> 64 ? 128 - __builtin_clzll((uint64_t)(digits >> 64)) : 64 - __builtin_clzll((uint64_t)digits);
}

/* A number that is not zero, written with that many digits. */
static Exact stretch(Exact a, int length) {
    int shift = length - length_of(a.digits);
    a.digits <<= shift;
    a.exponent -= shift;
    return a;
}

/* The size of `a`, in whole units of 2^`exponent`. */
static Digits count_units(Exact a, int exponent, Rounding rounding) {
    int shift = exponent - a.exponent;
    if (shift <= 0) return a.digits << -shift;
    if (shift > 127) return a.digits && rounding == (a.negative ? DOWNWARD : UPWARD);
    Digits units = a.digits >> shift, rest = a.digits - (units << shift), half = (Digits)1 << (shift - 1);
    switch (rounding) {
    case NEAREST_EVEN: return units + (rest > half || (rest == half && units % 2));
    case NEAREST_AWAY: return units + (rest >= half);
    default: return units + (rest && rounding == (a.negative ? DOWNWARD : UPWARD));
    }
}

uint64_t exact_to_bits(Exact value, const Format *format, Rounding rounding, bool finite) {
    uint64_t sign = value.negative ? format_sign(format) : 0, largest = format_largest(format);
    if (value.kind == EXACT_NAN) return format_sign(format) - last_place(format);
    if (is_zero(value)) return sign;
    if (value.kind == EXACT_FINITE) {
        int top = value.exponent + length_of(value.digits) - 1, least = least_exponent(format);
        if (top < least) top = least;
        Digits units = count_units(value, top - format->fraction_bits, rounding);
        Digits size = (((Digits)(top - least) << format->fraction_bits) + units) << format->padding;
        if (size <= largest) return sign | (uint64_t)size;
        finite |= rounding == TOWARD_ZERO || rounding == (value.negative ? UPWARD : DOWNWARD);
    }
    return sign | (finite ? largest : largest + last_place(format));
}

static Exact add_finite(Exact a, Exact b, Rounding rounding) {
    if (a.exponent < b.exponent || (a.exponent == b.exponent && a.digits < b.digits)) return add_finite(b, a, rounding);
    Digits below = count_units(b, a.exponent, TOWARD_ZERO);
    below |= below != count_units(b, a.exponent, b.negative ? DOWNWARD : UPWARD);
    a.digits = a.negative == b.negative ? a.digits + below : a.digits - below;
    if (!a.digits) a.negative = rounding == DOWNWARD;
    return a;
}

Exact exact_add(Exact a, Exact b, Rounding rounding) {
    if (a.kind == EXACT_NAN || b.kind == EXACT_NAN) return NOT_A_NUMBER;
    if (a.kind == EXACT_INFINITE) return b.kind == EXACT_INFINITE && a.negative != b.negative ? NOT_A_NUMBER : a;
    if (b.kind == EXACT_INFINITE) return b;
    if (is_zero(a) && is_zero(b) && a.negative != b.negative) return (Exact){.negative = rounding == DOWNWARD};
    if (is_zero(a) || is_zero(b)) return is_zero(a) ? b : a;
    return add_finite(stretch(a, 125), stretch(b, 125), rounding);
}

Exact exact_multiply(Exact a, Exact b) {
    bool infinite = a.kind == EXACT_INFINITE || b.kind == EXACT_INFINITE;
    if (a.kind == EXACT_NAN || b.kind == EXACT_NAN || (infinite && (is_zero(a) || is_zero(b)))) return NOT_A_NUMBER;
    return (Exact){infinite ? EXACT_INFINITE : EXACT_FINITE, a.negative != b.negative, a.exponent + b.exponent,
                   a.digits * b.digits};
}

Exact exact_divide(Exact a, Exact b) {
    bool negative = a.negative != b.negative;
    bool infinite = a.kind == EXACT_INFINITE || is_zero(b), zero = b.kind == EXACT_INFINITE || is_zero(a);
    if (a.kind == EXACT_NAN || b.kind == EXACT_NAN || (infinite && zero)) return NOT_A_NUMBER;
    if (infinite || zero || !b.digits)
        return (Exact){.kind = infinite ? EXACT_INFINITE : EXACT_FINITE, .negative = negative};
    a = stretch(a, 125);
    return (Exact){EXACT_FINITE, negative, a.exponent - b.exponent, a.digits / b.digits | (a.digits % b.digits != 0)};
}

Exact exact_root(Exact a) {
    if (is_zero(a)) return a;
    if (a.kind != EXACT_FINITE || a.negative) return a.negative ? NOT_A_NUMBER : a;
    a = stretch(a, 124);
    if (a.exponent % 2) a = stretch(a, 125);
    Digits root = 0;
    for (Digits bit = (Digits)1 << 62; bit; bit /= 2)
        if ((root + bit) * (root + bit) <= a.digits) root += bit;
    return (Exact){.exponent = a.exponent / 2, .digits = root | (root * root != a.digits)};
}

Exact exact_whole(Exact a, Rounding rounding) {
    if (a.kind != EXACT_FINITE || a.exponent >= 0) return a;
    return (Exact){.negative = a.negative, .digits = count_units(a, 0, rounding)};
}
