// Stands in for <limits>, which nvcc's implicit headers bring. As one template, it costs little until it is used.
#pragma once

namespace std {
template <class T> struct numeric_limits {
    static_assert(is_arithmetic_v<T>, "numeric_limits is only for integers, float and double");
    static constexpr bool is_specialized = true, is_integer = is_integral_v<T>, is_signed = is_signed_v<T>, has_infinity = !is_integer;
    static constexpr bool __single = is_same_v<remove_cv_t<T>, float>;
    static constexpr int digits = !is_integer ? (__single ? 24 : 53) : is_same_v<T, bool> ? 1 : CHAR_BIT * sizeof(T) - is_signed;
    static constexpr T max() { return is_integer ? T(ULLONG_MAX >> (64 - digits)) : T(__single ? 0x1.fffffep127 : 0x1.fffffffffffffp1023); }
    static constexpr T min() { return is_integer ? T(is_signed ? -max() - 1 : 0) : T(__single ? 0x1p-126 : 0x1p-1022); }
    static constexpr T lowest() { return is_integer ? min() : T(-max()); }
    static constexpr T epsilon() { return T(is_integer ? 0 : __single ? 0x1p-23 : 0x1p-52); }
    static constexpr T denorm_min() { return T(is_integer ? 0 : __single ? 0x1p-149 : 0x1p-1074); }
    static constexpr T infinity() { return __with_bits(0x7f800000, 0x7ff0000000000000); }
    static constexpr T quiet_NaN() { return __with_bits(0x7fc00000, 0x7ff8000000000000); }

private:
    static constexpr T __with_bits(uint32_t single, uint64_t wide) {
        if constexpr (is_integer) return 0;
        else if constexpr (__single) return __builtin_bit_cast(float, single);
        else return __builtin_bit_cast(double, wide);
    }
};
} // namespace std
