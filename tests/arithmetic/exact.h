/* Floating-point arithmetic by its definition (IEEE 754), in integers. It shares nothing with the emulator, and does
 * not depend on the host's rounding. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *name;
    int exponent_bits, fraction_bits;
    int padding;      /* zero bits below the fraction */
    bool no_infinity; /* the top exponent holds numbers too, and only all ones is a NaN */
} Format;

typedef enum { NEAREST_EVEN, TOWARD_ZERO, DOWNWARD, UPWARD, NEAREST_AWAY } Rounding;

/* A finite one is `digits` * 2^`exponent`. Where an operation has more digits than fit, it sets the last. */
typedef struct {
    enum { EXACT_FINITE, EXACT_INFINITE, EXACT_NAN } kind;
    bool negative;
    int exponent;
    unsigned __int128 digits;
} Exact;

/* NULL if `name` is not a float type. A pair such as "f16x2" gives the format of its elements. */
const Format *format_find(const char *name);
int format_bits(const Format *format);
uint64_t format_sign(const Format *format);
uint64_t format_largest(const Format *format);
/* A subnormal becomes the zero of its sign. */
uint64_t format_flush(const Format *format, uint64_t bits);
/* Every format's values fit a double. */
double format_value(const Format *format, uint64_t bits);

Exact exact_from_bits(const Format *format, uint64_t bits);
Exact exact_from_integer(__int128 value);
Exact exact_from_double(double value);
/* A NaN becomes the canonical one: all ones but the sign. With `finite`, nothing becomes an infinity. */
uint64_t exact_to_bits(Exact value, const Format *format, Rounding rounding, bool finite);

/* `rounding` gives the sign of a sum that cancels. */
Exact exact_add(Exact a, Exact b, Rounding rounding);
Exact exact_multiply(Exact a, Exact b);
Exact exact_divide(Exact a, Exact b);
Exact exact_root(Exact a);
Exact exact_whole(Exact a, Rounding rounding);
