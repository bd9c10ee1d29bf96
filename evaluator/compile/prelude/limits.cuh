// Stands in for <limits>, which nvcc's implicit headers bring.
#pragma once

namespace std {
template <class T> struct numeric_limits {
    static_assert(is_integral_v<T>, "numeric_limits is only for integers, float and double");
    static constexpr bool is_specialized = true, is_integer = true, is_signed = is_signed_v<T>, has_infinity = false;
    static constexpr int digits = is_same_v<T, bool> ? 1 : CHAR_BIT * sizeof(T) - is_signed;
    static constexpr T max() { return T(ULLONG_MAX >> (64 - digits)); }
    static constexpr T min() { return is_signed ? T(-max() - 1) : 0; }
    static constexpr T lowest() { return min(); }
    static constexpr T infinity() { return 0; }
};

#define __WHET_FLOAT_LIMITS(T, bits, least, most) \
    template <> struct numeric_limits<T> { \
        static constexpr bool is_specialized = true, is_integer = false, is_signed = true, has_infinity = true; \
        static constexpr int digits = bits; \
        static constexpr T max() { return most; } \
        static constexpr T min() { return least; } \
        static constexpr T lowest() { return -most; } \
        static constexpr T epsilon() { return T(1) / (1ULL << (bits - 1)); } \
        static constexpr T denorm_min() { return min() * epsilon(); } \
        static constexpr T infinity() { return __builtin_bit_cast(T, make_unsigned_t<T>(ULLONG_MAX >> (65 - 8 * sizeof(T)) >> (bits - 1) << (bits - 1))); } \
        static constexpr T quiet_NaN() { return __builtin_bit_cast(T, make_unsigned_t<T>(ULLONG_MAX >> (65 - 8 * sizeof(T)) >> (bits - 2) << (bits - 2))); } \
    };
__WHET_FLOAT_LIMITS(float, 24, 0x1p-126f, 0x1.fffffep127f)
__WHET_FLOAT_LIMITS(double, 53, 0x1p-1022, 0x1.fffffffffffffp1023)
#undef __WHET_FLOAT_LIMITS
} // namespace std
